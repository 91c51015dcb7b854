#include "app/window/heatmap-view.h"

#include "app/window/heatmap-input.h"
#include "app/window/job.h"
#include "app/window/widgets.h"

struct _UlpHeatmapView
{
  GtkDrawingArea parent_instance;
  UlpComparison *comparison;
  UlpHeatmap heatmap;
  UlpJob cell_job, number_job;
  gboolean is_loading; /* what it loads was asked for since the last reset */
};

G_DEFINE_FINAL_TYPE (UlpHeatmapView, ulp_heatmap_view, GTK_TYPE_DRAWING_AREA)

typedef struct
{
  UlpHeatmap heatmap;
  UlpPair *pair;
  UlpMap *volume;
  UlpView view;
  UlpLayout layout;
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;

  ulp_heatmap_clear (&request->heatmap);
  ulp_pair_unref (request->pair);
  ulp_map_unref (request->volume);
  g_free (request);
}

static Request *
new_request (UlpHeatmapView *self)
{
  const UlpComparisonState *state = ulp_comparison_get_state (self->comparison);
  Request *request = g_new0 (Request, 1);

  ulp_heatmap_assign (&request->heatmap, &self->heatmap);
  request->pair = ulp_pair_ref (state->pair);
  request->volume = state->volume != NULL ? ulp_map_ref (state->volume) : NULL;
  request->view = state->view;
  request->layout = ulp_heatmap_view_get_layout (self);
  return request;
}

static gboolean
load_cells (gpointer data, const UlpProgress *progress, GError **error)
{
  Request *request = data;

  return ulp_heatmap_load_cells (&request->heatmap, request->pair, request->volume, &request->view,
                                 &request->layout, progress, error);
}

static gboolean
load_numbers (gpointer data, const UlpProgress *progress, GError **error)
{
  Request *request = data;

  return ulp_heatmap_load_numbers (&request->heatmap, request->pair, &request->view,
                                   &request->layout, progress, error);
}

static void
take_maps (UlpHeatmapView *self, UlpMap **ours, UlpMap **loaded, const GError *error)
{
  if (error != NULL)
    ulp_comparison_fail (self->comparison, error);
  for (int axis = 0; axis < 3; axis++)
    {
      ulp_map_unref (ours[axis]);
      ours[axis] = g_steal_pointer (&loaded[axis]);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
take_cells (gpointer owner, gpointer data, const GError *error)
{
  take_maps (owner, ULP_HEATMAP_VIEW (owner)->heatmap.cells, ((Request *) data)->heatmap.cells,
             error);
}

static void
take_numbers (gpointer owner, gpointer data, const GError *error)
{
  take_maps (owner, ULP_HEATMAP_VIEW (owner)->heatmap.numbers, ((Request *) data)->heatmap.numbers,
             error);
}

static void
load (UlpHeatmapView *self)
{
  static const UlpJobKind cells = { load_cells, take_cells, NULL, free_request };
  static const UlpJobKind numbers = { load_numbers, take_numbers, NULL, free_request };
  const UlpComparisonState *state = ulp_comparison_get_state (self->comparison);

  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (state->scale == NULL || gtk_widget_get_width (GTK_WIDGET (self)) == 0)
    return;
  self->heatmap.scale = *state->scale;
  self->is_loading = TRUE;
  ulp_job_queue (&self->cell_job, &cells, self, new_request (self));
  ulp_job_queue (&self->number_job, &numbers, self, new_request (self));
}

static void
reset (UlpHeatmapView *self)
{
  ulp_job_cancel (&self->cell_job);
  ulp_job_cancel (&self->number_job);
  ulp_heatmap_clear (&self->heatmap);
  self->is_loading = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Once there is a volume, a map that is being read from the arrays is quicker made again. */
static void
advanced_cb (UlpHeatmapView *self)
{
  if (ulp_comparison_get_state (self->comparison)->volume != NULL)
    ulp_job_cancel (&self->cell_job);
  load (self);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer unused)
{
  UlpHeatmapView *self = ULP_HEATMAP_VIEW (area);
  UlpLayout layout = ulp_heatmap_view_get_layout (self);
  g_auto (UlpCanvas) canvas = { 0 };

  if (!self->is_loading)
    return;
  ulp_canvas_init (&canvas, cr, ulp_get_theme ());
  ulp_heatmap_draw (&self->heatmap, &canvas, &ulp_comparison_get_state (self->comparison)->view,
                    &layout);
}

UlpLayout
ulp_heatmap_view_get_layout (UlpHeatmapView *self)
{
  const UlpComparisonState *state = ulp_comparison_get_state (self->comparison);
  UlpRect area = { 0, 0, gtk_widget_get_width (GTK_WIDGET (self)),
                   gtk_widget_get_height (GTK_WIDGET (self)) };

  return state->scale != NULL ? ulp_layout_new (&state->view, state->scale, area)
                              : (UlpLayout){ 0 };
}

gboolean
ulp_heatmap_view_is_current (UlpHeatmapView *self)
{
  return self->is_loading && !ulp_job_is_running (&self->cell_job);
}

void
ulp_heatmap_view_bind (UlpHeatmapView *self, UlpComparison *comparison, GtkLabel *readout)
{
  self->comparison = g_object_ref (comparison);
  ulp_comparison_watch (comparison, "reset", reset, self);
  ulp_comparison_watch (comparison, "advanced", advanced_cb, self);
  ulp_comparison_watch (comparison, "moved", load, self);
  g_signal_connect (self, "resize", G_CALLBACK (load), NULL);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  ulp_heatmap_input_attach (self, comparison, readout);
}

static void
ulp_heatmap_view_dispose (GObject *object)
{
  UlpHeatmapView *self = ULP_HEATMAP_VIEW (object);

  reset (self);
  ulp_heatmap_input_detach (self);
  g_clear_object (&self->comparison);
  G_OBJECT_CLASS (ulp_heatmap_view_parent_class)->dispose (object);
}

static void
ulp_heatmap_view_class_init (UlpHeatmapViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ulp_heatmap_view_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "heatmap");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ulp_heatmap_view_init (UlpHeatmapView *self)
{
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  ulp_follow_theme (self);
}
