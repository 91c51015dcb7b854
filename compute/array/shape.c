#include "array/shape.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

gboolean
ulp_shape_check (const UlpShape *self, GError **error)
{
  uint64_t count = 1;

  for (int axis = 0; axis < self->rank; axis++)
    if (!g_uint64_checked_mul (&count, count, MAX (self->length[axis], 1))
        || count > ULP_MAX_ELEMENTS)
      return ulp_fail (error, ULP_ERROR_UNSUPPORTED, _ ("the shape has more than 2^48 elements"));
  return TRUE;
}

uint64_t
ulp_shape_count (const UlpShape *self)
{
  uint64_t count = 1;

  for (int axis = 0; axis < self->rank; axis++)
    count *= self->length[axis];
  return count;
}

gboolean
ulp_shape_equal (const UlpShape *self, const UlpShape *other)
{
  return self->rank == other->rank
         && memcmp (self->length, other->length, (size_t) self->rank * sizeof (uint64_t)) == 0;
}

char *
ulp_shape_to_string (const UlpShape *self)
{
  GString *text = g_string_new ("(");

  for (int axis = 0; axis < self->rank; axis++)
    g_string_append_printf (text, "%s%" PRIu64, axis > 0 ? ", " : "", self->length[axis]);
  g_string_append (text, self->rank == 1 ? ",)" : ")");
  return g_string_free (text, FALSE);
}

void
ulp_shape_unravel (const UlpShape *self, uint64_t position, uint64_t *index)
{
  for (int axis = self->rank - 1; axis >= 0; axis--)
    {
      uint64_t length = MAX (self->length[axis], 1);

      index[axis] = position % length;
      position /= length;
    }
}

uint64_t
ulp_shape_ravel (const UlpShape *self, const uint64_t *index)
{
  uint64_t position = 0;

  for (int axis = 0; axis < self->rank; axis++)
    position = position * self->length[axis] + index[axis];
  return position;
}

gboolean
ulp_shape_step (const UlpShape *self, int rank, uint64_t *index)
{
  for (int axis = rank - 1; axis >= 0; axis--)
    {
      if (++index[axis] < self->length[axis])
        return TRUE;
      index[axis] = 0;
    }
  return FALSE;
}

UlpText
ulp_shape_axis_name (const UlpShape *self, int axis)
{
  int from_end = self->rank - 1 - axis;

  return from_end < 3 ? ulp_text_printf ("%c", "xyz"[from_end]) : ulp_text_printf ("a%d", axis);
}

char *
ulp_shape_describe_position (const UlpShape *self, uint64_t position)
{
  uint64_t index[ULP_MAX_AXES] = { 0 };
  GString *text = g_string_new (self->rank == 0 ? "()" : "");

  ulp_shape_unravel (self, position, index);
  for (int axis = 0; axis < self->rank; axis++)
    ulp_list_append (
        text,
        ulp_text_printf ("%s %" PRIu64, ulp_shape_axis_name (self, axis).text, index[axis]).text);
  return g_string_free (text, FALSE);
}

UlpBox
ulp_box_whole (const UlpShape *shape)
{
  return (UlpBox){ .size = *shape };
}

UlpBox
ulp_box_element (const UlpShape *shape, uint64_t position)
{
  UlpBox box = { .size.rank = shape->rank };

  ulp_shape_unravel (shape, position, box.start);
  for (int axis = 0; axis < shape->rank; axis++)
    box.size.length[axis] = 1;
  return box;
}

static uint64_t
slabs_per_line (const UlpSlabs *self)
{
  return (self->whole.size.length[self->axis] + self->thickness - 1) / self->thickness;
}

UlpSlabs
ulp_slabs_cut (const UlpBox *whole, uint64_t most_elements)
{
  const UlpShape *size = &whole->size;
  UlpSlabs self = { .whole = *whole, .axis = size->rank - 1, .thickness = 1 };
  uint64_t layer = 1;

  if (size->rank == 0 || ulp_shape_count (size) == 0)
    {
      self.count = ulp_shape_count (size);
      return self;
    }
  while (self.axis > 0 && layer * size->length[self.axis] <= most_elements)
    layer *= size->length[self.axis--];
  self.thickness = MIN (most_elements / layer, size->length[self.axis]);
  self.count = slabs_per_line (&self);
  for (int axis = 0; axis < self.axis; axis++)
    self.count *= size->length[axis];
  return self;
}

UlpBox
ulp_slabs_get (const UlpSlabs *self, uint64_t number)
{
  UlpBox slab = self->whole;

  if (slab.size.rank == 0)
    return slab;

  uint64_t skipped = number % slabs_per_line (self) * self->thickness;
  slab.start[self->axis] += skipped;
  slab.size.length[self->axis] = MIN (self->thickness, slab.size.length[self->axis] - skipped);
  number /= slabs_per_line (self);
  for (int axis = self->axis - 1; axis >= 0; axis--)
    {
      slab.start[axis] += number % slab.size.length[axis];
      number /= slab.size.length[axis];
      slab.size.length[axis] = 1;
    }
  return slab;
}

UlpSlabs
ulp_slabs_of (const UlpShape *shape)
{
  UlpBox whole = ulp_box_whole (shape);

  return ulp_slabs_cut (&whole, ULP_SLAB_ELEMENTS);
}
