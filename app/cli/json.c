#include "app/cli/json.h"

#include "app/cli/terminal.h"
#include "array/dtype.h"

#include <inttypes.h>
#include <math.h>

/* json-glib's integers are signed. A larger one travels as a string behind this mark, which no
 * text of a user's can hold, and loses its quotes when it is printed. */
static const char *
get_number_mark (void)
{
  static char *mark;

  if (mark == NULL)
    mark = g_uuid_string_random ();
  return mark;
}

static JsonBuilder *
at (JsonBuilder *json, const char *name)
{
  return name != NULL ? json_builder_set_member_name (json, name) : json;
}

void
ulp_json_begin_list (JsonBuilder *json, const char *name)
{
  json_builder_begin_array (at (json, name));
}

void
ulp_json_begin_object (JsonBuilder *json, const char *name)
{
  json_builder_begin_object (at (json, name));
}

void
ulp_json_text (JsonBuilder *json, const char *name, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  /* json-glib 1.6 leaves this one control character unescaped. */
  if (valid != NULL)
    json_builder_add_string_value (at (json, name), g_strdelimit (valid, "\x1f", ' '));
  else
    json_builder_add_null_value (at (json, name));
}

void
ulp_json_boolean (JsonBuilder *json, const char *name, gboolean value)
{
  json_builder_add_boolean_value (at (json, name), value);
}

void
ulp_json_count (JsonBuilder *json, const char *name, uint64_t count)
{
  if (count <= G_MAXINT64)
    json_builder_add_int_value (at (json, name), (gint64) count);
  else
    ulp_json_text (json, name, ulp_text_printf ("%s%" PRIu64, get_number_mark (), count).text);
}

void
ulp_json_integer (JsonBuilder *json, const char *name, int64_t value)
{
  json_builder_add_int_value (at (json, name), value);
}

void
ulp_json_counts (JsonBuilder *json, const char *name, const uint64_t *counts, int length)
{
  ulp_json_begin_list (json, name);
  for (int i = 0; i < length; i++)
    ulp_json_count (json, NULL, counts[i]);
  json_builder_end_array (json);
}

void
ulp_json_real (JsonBuilder *json, const char *name, double value)
{
  UlpText digits = ulp_dtype_format (ULP_FLOAT64, ulp_double_to_bits (value));

  /* Marked like large integers, since json-glib 1.6 prints 1e+20 as "1e+20.0". */
  ulp_json_text (json, name,
                 ulp_text_printf ("%s%s%s", isfinite (value) ? get_number_mark () : "", digits.text,
                                  strpbrk (digits.text, ".en") != NULL ? "" : ".0")
                     .text);
}

/* An extent may have millions of runs, too many for a tree of nodes. It waits here, behind the
 * mark, a # and its number, and is printed piece by piece. */
static GArray *waiting_extents;

void
ulp_json_extent (JsonBuilder *json, const char *name, const UlpExtent *extent)
{
  UlpExtent shared = ulp_extent_share (extent);

  if (waiting_extents == NULL)
    {
      waiting_extents = g_array_new (FALSE, FALSE, sizeof (UlpExtent));
      g_array_set_clear_func (waiting_extents, (GDestroyNotify) ulp_extent_clear);
    }
  ulp_json_text (json, name,
                 ulp_text_printf ("%s#%u", get_number_mark (), waiting_extents->len).text);
  g_array_append_val (waiting_extents, shared);
}

static void
print_extent (const UlpExtent *extent)
{
  g_autoptr (GString) text = g_string_new ("[");
  const char *comma = "";

  for (UlpRun run = { 0, UINT64_MAX }; ulp_extent_next_run (extent, run.last + 1, &run);
       comma = ",")
    {
      g_string_append (
          text, ulp_text_printf ("%s[%" PRIu64 ",%" PRIu64 "]", comma, run.first, run.last).text);
      if (text->len >= 1 << 16)
        {
          ulp_print ("%s", text->str);
          g_string_truncate (text, 0);
        }
    }
  ulp_print ("%s]", text->str);
}

void
ulp_json_print (JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  g_autofree char *text = json_to_string (root, FALSE);
  g_autofree char *opening = g_strconcat ("\"", get_number_mark (), NULL);
  g_auto (GStrv) pieces = g_strsplit (text, opening, -1);

  ulp_print ("%s", pieces[0]);
  for (GStrv piece = pieces + 1; *piece != NULL; piece++)
    {
      int length = (int) strcspn (*piece, "\"");

      if (**piece == '#')
        print_extent (
            &g_array_index (waiting_extents, UlpExtent, g_ascii_strtoull (*piece + 1, NULL, 10)));
      else
        ulp_print ("%.*s", length, *piece);
      ulp_print ("%s", *piece + length + 1);
    }
  ulp_print ("\n");
  g_clear_pointer (&waiting_extents, g_array_unref);
}
