#include "array/prose.h"

#include "array/numeral.h"
#include "core/error.h"
#include "core/input-limits.h"
#include "core/text.h"

#include <string.h>

#define BRACKETS ULP_PROSE_OPENERS ULP_PROSE_CLOSERS
#define DELIMITERS ULP_PROSE_SEPARATORS BRACKETS

enum
{
  MOST_WORD_BYTES = 40
};

void
ulp_prose_clear (UlpProse *self)
{
  g_clear_pointer (&self->text, g_free);
}

guint
ulp_prose_find_line (const UlpProse *self, const char *position)
{
  guint line = 1;

  for (const char *next = self->text; next < position; next++)
    line += *next == '\n';
  return line;
}

size_t
ulp_prose_measure_call (const char *text)
{
  static const char *const modules[] = { "np.", "numpy.", "torch." };
  static const char *const names[]
      = { "array", "Array", "tensor", "matrix", "float", "int", "uint" };
  const char *next = text;

  for (gsize i = 0; i < G_N_ELEMENTS (modules); i++)
    if (g_str_has_prefix (text, modules[i]))
      next += strlen (modules[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (next, names[i]))
      {
        next += strlen (names[i]);
        next += strspn (next, G_CSET_DIGITS);
        return *next == '(' ? (size_t) (next + 1 - text) : 0;
      }
  return 0;
}

char *
ulp_prose_dup_word (const char *text, const char *delimiters)
{
  size_t length = strcspn (text, delimiters);

  return g_utf8_make_valid (text, (gssize) CLAMP (length, 1, MOST_WORD_BYTES));
}

/* Numbers are ASCII, so only UTF-16 needs converting: any other encoding shows in titles alone. */
static char *
dup_decoded (UlpSource *source, GError **error)
{
  gsize size = source->size;

  if (size > ULP_MAX_TEXT_SIZE)
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_UNSUPPORTED,
                           _ ("text is read up to 1 GiB. Write the numbers as .npy or raw binary"));
      return NULL;
    }

  g_autofree char *text = ulp_source_dup_text (source, 0, size, error);
  if (text != NULL && (g_str_has_prefix (text, "\xff\xfe") || g_str_has_prefix (text, "\xfe\xff")))
    {
      g_autofree char *wide = g_steal_pointer (&text);

      text = g_convert (wide, (gssize) size, "UTF-8", "UTF-16", NULL, &size, error);
    }
  if (text == NULL || strlen (text) == size)
    return g_steal_pointer (&text);
  g_set_error_literal (error, ULP_ERROR, ULP_ERROR_FORMAT,
                       _ ("it starts as text, but holds a zero byte. If it is raw binary, let its "
                          "name end in .raw"));
  return NULL;
}

static void
make_plain (char *text)
{
  /* None grows, so the text is rewritten where it is. */
  static const char *const replacements[][2] = {
    { "\r\n", "\n" },  { "\r", "\n" }, { "\x1a", "" }, { "\ufeff", "" },
    { "\u00a0", " " }, { "−", "-" },   { "∞", "inf" }, { "…", "..." },
  };
  char *to = text;

  for (const char *from = text; *from != '\0';)
    {
      gsize i = g_ascii_isprint (*from) ? G_N_ELEMENTS (replacements) : 0;

      while (i < G_N_ELEMENTS (replacements) && !g_str_has_prefix (from, replacements[i][0]))
        i++;
      if (i < G_N_ELEMENTS (replacements))
        {
          from += strlen (replacements[i][0]);
          to = mempcpy (to, replacements[i][1], strlen (replacements[i][1]));
        }
      /* A space must follow, since #N/A is a missing number and no comment. */
      else if (*from == '#' && g_ascii_isspace (from[1])
               && (to == text || g_ascii_isspace (to[-1])))
        from += strcspn (from, "\r\n");
      else
        *to++ = *from++;
    }
  *to = '\0';
}

/* Of one line, up to its first closing bracket, after which NumPy and PyTorch print words. */
typedef struct
{
  guint words, numbers, fractions;
  gboolean has_opener, starts_with_number, starts_with_fraction;
} Census;

static Census
take_census (const char *next)
{
  g_autoptr (GString) pool = g_string_new (NULL);
  Census census = { 0 };
  gboolean in_call = FALSE;

  while (*next != '\0' && *next != '\n'
         && (census.numbers == 0 || strchr (ULP_PROSE_CLOSERS, *next) == NULL)
         && (!in_call || census.numbers == 0))
    {
      size_t call = ulp_prose_measure_call (next);
      UlpNumeral numeral;
      const char *end = ulp_numeral_scan (next, '.', &numeral, g_string_truncate (pool, 0));

      in_call |= call > 0;
      census.has_opener |= call > 0 || strchr (ULP_PROSE_OPENERS, *next) != NULL;
      if (call > 0 || strchr (DELIMITERS, *next) != NULL)
        next += MAX (call, 1);
      else if (end != NULL
               && (strchr (DELIMITERS, *end) != NULL
                   || (numeral.notation != ULP_NUMERAL_INTEGER && strchr ("+-", *end) != NULL)
                   || (census.has_opener && strchr ("+-", *end) != NULL)))
        {
          gboolean is_first = census.words + census.numbers == 0;

          census.numbers++;
          census.fractions += numeral.notation != ULP_NUMERAL_INTEGER;
          census.starts_with_number |= is_first;
          census.starts_with_fraction |= is_first && census.fractions > 0;
          next = end;
        }
      else
        {
          census.words++;
          next += strcspn (next, DELIMITERS);
        }
    }
  return census;
}

/* Where a label ends: at a colon or an equals sign, or after plain words if commas set off the
 * numbers that follow, so that the words are no field. NULL if @line has none. */
static const char *
find_label_end (const char *line)
{
  const char *sign = line + strcspn (line, ":=\n");
  const char *end = line + strspn (line, G_CSET_a_2_z G_CSET_A_2_Z " ");
  size_t field = strcspn (end, ", \n");

  if (*sign == ':' || *sign == '=')
    return sign + 1;
  if (end == line || end[-1] != ' ' || field == 0 || end[field] != ',')
    return NULL;

  /* None of the words may be nan or inf. */
  return take_census (line).numbers == take_census (end).numbers ? end : NULL;
}

/* Where the numbers start in @line, or NULL if it is a title. A line that is mostly numbers is no
 * title, so a slip in the first row is reported and not skipped. */
static const char *
find_numbers (const char *line)
{
  Census census = take_census (line);
  const char *label_end = find_label_end (line);

  if (census.words == 0)
    return census.numbers > 0 || census.has_opener ? line : NULL;
  if (label_end != NULL)
    {
      Census rest = take_census (label_end);

      if (rest.words == 0
          && (rest.fractions >= 2 || (rest.has_opener && rest.numbers == rest.fractions)))
        return label_end;
    }
  return census.starts_with_fraction || census.fractions > census.words
                 || (census.starts_with_number && census.numbers > 2 * census.words)
             ? line
             : NULL;
}

static gboolean
skip_titles (UlpProse *self, GError **error)
{
  const char *line = self->text;

  while (*line != '\0' && (self->numbers = find_numbers (line)) == NULL)
    {
      line += strcspn (line, "\n");
      line += *line == '\n';
    }
  return self->numbers != NULL
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is text, but no line of it is all numbers"));
}

/* A field is what stands between separators other than commas. */
typedef struct
{
  uint64_t fields, pairs; /* a pair is a field such as 1,5: one number, or two */
  const char *first_pair;
  const char *first_grouped; /* such as 1,234.5 or 1.234,5, set off by other separators */
  gboolean has_lists;        /* of numbers with points, or with commas between them */
  gboolean has_decimals;     /* pairs that hardly are two numbers */
  gboolean has_set_pairs;    /* pairs between semicolons, tabs or quotes */
} Commas;

static gboolean
has_thousands (const char *field, size_t length)
{
  g_autofree char *text = g_strndup (field, length);

  return g_regex_match_simple ("^[-+]?[1-9]\\d{0,2}((,\\d{3})+\\.\\d+|(\\.\\d{3})+,\\d+)$", text,
                               G_REGEX_RAW, 0);
}

static gboolean
is_set_off (const char *start, const char *field, const char *end)
{
  return (*end != '\0' && strchr (";\t\"", *end) != NULL)
         || (field > start && strchr (";\t\"", field[-1]) != NULL);
}

static gboolean
shares_its_line (const char *end)
{
  end += strspn (end, " ,|");
  return *end != '\0' && *end != '\n';
}

static void
judge_field (Commas *commas, const char *start, const char *field, const char *end, GString *pool)
{
  const char *comma = memchr (field, ',', (size_t) (end - field));
  UlpNumeral numeral;

  commas->fields++;
  if (comma != NULL && ulp_numeral_scan (field, ',', &numeral, g_string_truncate (pool, 0)) == end)
    {
      if (commas->pairs++ == 0)
        commas->first_pair = field;
      commas->has_set_pairs |= is_set_off (start, field, end);
      commas->has_decimals |= numeral.notation != ULP_NUMERAL_POSITIONAL
                              || (comma[1] == '0' && comma + 2 < end)
                              || g_str_has_prefix (field, "-0,")
                              || (shares_its_line (end) && strchr (BRACKETS, *end) == NULL);
    }
  else if (comma != NULL
           || (memchr (field, '.', (size_t) (end - field)) != NULL && !g_ascii_isalpha (*field)))
    {
      commas->has_lists = TRUE;
      if (comma != NULL && commas->first_grouped == NULL && is_set_off (start, field, end)
          && has_thousands (field, (size_t) (end - field)))
        commas->first_grouped = field;
    }
}

static Commas
survey_commas (const char *start)
{
  static const char field_ends[] = " \t\n\v\f;|\"'`" BRACKETS;
  g_autoptr (GString) pool = g_string_new (NULL);
  Commas commas = { 0 };

  for (const char *field = start; *(field += strspn (field, DELIMITERS)) != '\0';)
    {
      const char *end = field + strcspn (field, field_ends);

      while (end[-1] == ',')
        end--;
      judge_field (&commas, start, field, end, pool);
      field = end;
    }
  return commas;
}

static gboolean
refuse_field (const UlpProse *self, const char *field, const char *why, GError **error)
{
  g_autofree char *word = ulp_prose_dup_word (field, " \t\n;\"" BRACKETS);

  return ulp_fail (error, ULP_ERROR_FORMAT, _ ("line %u: “%s” %s"),
                   ulp_prose_find_line (self, field), word, why);
}

static gboolean
choose_point (UlpProse *self, uint64_t expected, GError **error)
{
  Commas commas
      = strchr (self->numbers, ',') != NULL ? survey_commas (self->numbers) : (Commas){ 0 };
  gboolean in_brackets = strpbrk (self->numbers, ULP_PROSE_OPENERS) != NULL;

  self->point = '.';
  if (commas.first_grouped != NULL)
    return refuse_field (self, commas.first_grouped,
                         _ ("has its thousands marked. Save the numbers without that"), error);
  if (commas.pairs > 0 && commas.has_lists && commas.has_set_pairs && !in_brackets)
    return refuse_field (self, commas.first_pair,
                         _ ("has a decimal comma or marked thousands, but other numbers do not"),
                         error);
  if (commas.pairs == 0 || commas.has_lists)
    return TRUE;
  if (commas.has_decimals || (!in_brackets && (commas.has_set_pairs || expected == commas.fields)))
    self->point = ',';
  else if (!in_brackets && expected != commas.fields + commas.pairs)
    return refuse_field (self, commas.first_pair,
                         _ ("may be one number with a decimal comma, or two. A shape would tell"),
                         error);
  return TRUE;
}

gboolean
ulp_prose_read (UlpProse *self, UlpSource *source, uint64_t expected, GError **error)
{
  *self = (UlpProse){ dup_decoded (source, error) };
  if (self->text == NULL)
    return FALSE;
  make_plain (self->text);
  return skip_titles (self, error) && choose_point (self, expected, error);
}
