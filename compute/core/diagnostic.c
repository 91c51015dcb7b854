#include "core/diagnostic.h"

char *
ulp_find_first_error (const char *log)
{
  g_autoptr (GRegex) pattern = g_regex_new ("^.*\\b(error( #[\\w-]+)? ?:|Invalid build option).*$",
                                            G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *valid = g_utf8_make_valid (log, -1);

  return g_regex_match (pattern, valid, 0, &match) ? g_strstrip (g_match_info_fetch (match, 0))
                                                   : NULL;
}
