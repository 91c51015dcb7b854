#include "core/diagnostic.h"

#include <string.h>

static char *
find_error_line (const char *log)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^.*\\b(error( #[\\w-]+)? ?:|Invalid build option).*$",
                                            G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *valid = g_utf8_make_valid (log, -1);

  return g_regex_match (pattern, valid, 0, &match) ? g_strstrip (g_match_info_fetch (match, 0))
                                                   : NULL;
}

static void
free_diagnostic (gpointer data)
{
  UlpDiagnostic *self = data;

  g_free (self->file);
  g_free (self->message);
  g_free (self);
}

static guint
fetch_number (const GMatchInfo *match, const char *name)
{
  g_autofree char *digits = g_match_info_fetch_named (match, name);

  return (guint) g_ascii_strtoull (digits, NULL, 10);
}

static void
fetch_place (const GMatchInfo *match, UlpDiagnostic *into)
{
  g_free (into->file);
  into->file = g_match_info_fetch_named (match, "file");
  into->line = fetch_number (match, "line");
  into->column = fetch_number (match, "column");
}

/* The names of our own texts are in angle brackets, and those of system headers have folders. */
static gboolean
is_users (const char *file)
{
  return *file != '<' && strchr (file, '/') == NULL;
}

/* PoCL puts the kind before the place. */
static char *
dup_in_usual_order (const char *log)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "^(error|warning): ([^:\\n]+:\\d+:\\d+)[^:\\n]*: ", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (log, -1);

  return g_regex_replace (pattern, valid, -1, 0, "\\2: \\1: ", 0, NULL);
}

GPtrArray *
ulp_parse_diagnostics (const char *log)
{
  g_autoptr (GRegex) pattern = g_regex_new (
      "^(?<file>[^\\s:][^:\\n]*?)[:(](?<line>\\d+)(?::(?<column>\\d+))?\\)?: +"
      "(?<kind>(?:fatal |catastrophic )?error|Error|warning|note|required from)(?: #[\\w-]+)?:? *"
      "(?<message>.*)$",
      G_REGEX_MULTILINE, 0, NULL);
  GPtrArray *found = g_ptr_array_new_with_free_func (free_diagnostic);
  g_autofree char *valid = dup_in_usual_order (log);
  g_autoptr (GMatchInfo) match = NULL;
  UlpDiagnostic *last = NULL, cause = { 0 };

  /* gcc names the user's line before an error in a template, and clang names it after. */
  for (g_regex_match (pattern, valid, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *kind = g_match_info_fetch_named (match, "kind");
      g_autofree char *file = g_match_info_fetch_named (match, "file");

      if (g_str_has_suffix (kind, "rror") || g_str_equal (kind, "warning"))
        {
          g_ptr_array_add (found, last = g_memdup2 (&cause, sizeof cause));
          cause = (UlpDiagnostic){ 0 };
          if (last->file == NULL || is_users (file))
            fetch_place (match, last);
          last->message = g_match_info_fetch_named (match, "message");
          last->is_error = *kind != 'w';
        }
      else if (is_users (file) && *kind == 'r')
        fetch_place (match, &cause);
      else if (is_users (file) && last != NULL && !is_users (last->file))
        fetch_place (match, last);
    }
  g_free (cause.file);
  return found;
}

char *
ulp_describe_first_error (const char *log)
{
  g_autoptr (GPtrArray) diagnostics = ulp_parse_diagnostics (log);

  for (guint i = 0; i < diagnostics->len; i++)
    {
      const UlpDiagnostic *found = diagnostics->pdata[i];

      if (found->is_error)
        return is_users (found->file)
                   ? g_strdup_printf ("%s:%u: %s", found->file, found->line, found->message)
                   : g_strdup (found->message);
    }
  return find_error_line (log);
}
