#include "explain/expression.h"

typedef enum
{
  BINDS_NOT, /* ends any operand */
  BINDS_AS_COMPARISON,
  BINDS_AS_SUM,
  BINDS_AS_PRODUCT,
  NO_OPERATOR
} Binding;

/* NULL unless the column is in the line. */
static char *
dup_line (const UlpLaunch *launch, UlpPosition position)
{
  const char *line = ulp_position_find_file (position, launch).text;

  for (guint i = 1; line != NULL && i < position.line; i++)
    if ((line = strchr (line, '\n')) != NULL)
      line++;

  size_t length = line != NULL ? strcspn (line, "\r\n") : 0;
  return position.line > 0 && position.column > 0 && position.column <= length
             ? g_strndup (line, length)
             : NULL;
}

static gboolean
is_in_word (char letter)
{
  return g_ascii_isalnum (letter) || letter == '_' || (guchar) letter > 127;
}

/* Whether the sign at @at is that of an exponent, as in 1e-3. */
static gboolean
is_in_number (const char *line, int at)
{
  int start = at;

  while (start > 0 && (is_in_word (line[start - 1]) || line[start - 1] == '.'))
    start--;
  return start < at && strchr ("eEpP", line[at - 1]) != NULL
         && (g_ascii_isdigit (line[start]) || line[start] == '.');
}

static Binding
get_binding (const char *line, int at)
{
  char letter = line[at];
  int before = at;

  if ((letter == '-' && line[at + 1] == '>') || (letter == '>' && at > 0 && line[at - 1] == '-'))
    return NO_OPERATOR;
  if (strchr ("<>!", letter) != NULL
      || (letter == '='
          && (line[at + 1] == '=' || (at > 0 && strchr ("<>!=", line[at - 1]) != NULL))))
    return BINDS_AS_COMPARISON;
  if (strchr (",;{}=?:&|^", letter) != NULL
      || (letter == '/' && (line[at + 1] == '/' || line[at + 1] == '*')))
    return BINDS_NOT;
  while (before > 0 && g_ascii_isspace (line[before - 1]))
    before--;
  if (strchr ("+-*/", letter) == NULL || is_in_number (line, at)
      || (before > 0 && !is_in_word (line[before - 1]) && strchr (").]", line[before - 1]) == NULL))
    return NO_OPERATOR;
  return letter == '+' || letter == '-' ? BINDS_AS_SUM : BINDS_AS_PRODUCT;
}

/* The last letter from @at on, going by @step, before an operator that binds less than @least. */
static int
scan (const char *line, int at, int step, Binding least)
{
  int depth = 0;

  for (at += step; at >= 0 && line[at] != '\0'; at += step)
    {
      depth += step * ((line[at] == '(' || line[at] == '[') - (line[at] == ')' || line[at] == ']'));
      if (depth < 0 || (depth == 0 && get_binding (line, at) < least))
        break;
    }
  return at - step;
}

static int
skip_word (const char *line, int at)
{
  while (is_in_word (line[at]))
    at++;
  return at;
}

char *
ulp_dup_expression (const UlpLaunch *launch, UlpPosition position, guint *first_column)
{
  g_autofree char *line = dup_line (launch, position);
  int at = (int) position.column - 1, first = at, last;

  if (line == NULL)
    return g_strdup ("");
  if (is_in_word (line[at]) || line[at] == '(')
    last = scan (line, at - 1, 1, NO_OPERATOR);
  else
    {
      gboolean is_long = line[at + 1] == '=';
      Binding binding = is_long && get_binding (line, at) > BINDS_AS_COMPARISON
                            ? BINDS_AS_COMPARISON
                            : CLAMP (get_binding (line, at), BINDS_AS_COMPARISON, BINDS_AS_PRODUCT);

      first = scan (line, at, -1, binding);
      last = scan (line, at + is_long, 1, binding + 1);
    }
  first += (int) strspn (line + first, " \t");
  if (skip_word (line, first) == first + 6 && g_str_has_prefix (line + first, "return")
      && first < at)
    first += 6 + (int) strspn (line + first + 6, " \t");
  if (first_column != NULL)
    *first_column = (guint) first + 1;
  return g_strchomp (g_utf8_make_valid (line + first, MAX (last + 1 - first, 0)));
}

char *
ulp_dup_callee (const UlpLaunch *launch, UlpPosition position)
{
  g_autofree char *line = dup_line (launch, position);
  int at = (int) position.column - 1;

  return line != NULL ? g_strndup (line + at, (gsize) (skip_word (line, at) - at)) : g_strdup ("");
}
