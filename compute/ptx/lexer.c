#include "ptx/lexer.h"

#include <string.h>

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || (c != '\0' && strchr ("_$%.", c) != NULL);
}

static const char *
skip_comment (const char *next, guint *line)
{
  if (next[1] == '/')
    return next + strcspn (next, "\n");
  for (next += 2; *next != '\0' && !g_str_has_prefix (next, "*/"); next++)
    *line += *next == '\n';
  return *next != '\0' ? next + 2 : next;
}

static const char *
skip_space (const char *next, guint *line)
{
  for (;;)
    if (g_ascii_isspace (*next))
      *line += *next++ == '\n';
    else if (*next == '/' && (next[1] == '/' || next[1] == '*'))
      next = skip_comment (next, line);
    else
      return next;
}

/* Modifiers such as .shared::cta hold a double colon, and a decimal's exponent may have a sign. */
static const char *
skip_word (const char *start)
{
  gboolean is_decimal = g_ascii_isdigit (*start) && !g_ascii_isalpha (start[1]);
  const char *next = start;

  for (;;)
    if (is_word_character (*next)
        || (is_decimal && (*next == '+' || *next == '-') && g_ascii_tolower (next[-1]) == 'e'))
      next++;
    else if (*next == ':' && next[1] == ':')
      next += 2;
    else
      return next;
}

static const char *
skip_string (const char *next)
{
  while (*next != '\0' && *next != '"' && *next != '\n')
    next += *next == '\\' && next[1] != '\0' ? 2 : 1;
  return next;
}

GArray *
ulp_ptx_tokenize (const char *text, GStringChunk *strings)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (UlpToken));
  guint line = 1;

  for (const char *next = text; *(next = skip_space (next, &line)) != '\0';)
    {
      const char *start = next;
      UlpToken token = { ULP_TOKEN_SIGN, line, NULL };

      if (*next == '"')
        {
          token.kind = ULP_TOKEN_STRING;
          next = skip_string (++start);
        }
      else if (is_word_character (*next))
        {
          token.kind = g_ascii_isdigit (*next) ? ULP_TOKEN_NUMBER : ULP_TOKEN_WORD;
          next = skip_word (next);
        }
      else
        next++;
      token.text = g_string_chunk_insert_len (strings, start, next - start);
      next += token.kind == ULP_TOKEN_STRING && *next == '"';
      g_array_append_val (tokens, token);
    }
  g_array_append_vals (tokens, &(UlpToken){ ULP_TOKEN_END, line, "" }, 1);
  return tokens;
}
