#include "array/printout.h"

#include "array/prose.h"
#include "core/error.h"
#include "core/progress.h"

#include <math.h>

#define DELIMITERS ULP_PROSE_SEPARATORS ULP_PROSE_OPENERS ULP_PROSE_CLOSERS

enum
{
  MOST_LEVELS = ULP_MAX_BRACKET_DEPTH + 1,
  PIECES_PER_CHECK = 1 << 14
};

/* The groups of numbers at one depth: rows at level 0, and brackets from 1 on. */
typedef struct
{
  guint first; /* the count of numbers when the open group started */
  guint size;  /* of each closed group; 0 before the first */
  guint calls; /* such as "tensor(", open within this group */
} Level;

typedef struct
{
  UlpPrintout *printout;
  const UlpProse *prose;
  const char *next;
  guint line;

  Level levels[MOST_LEVELS];
  int depth, deepest;
  gboolean is_uneven;
  guint imaginary;

  guint gaps;        /* commas and semicolons since the last number or bracket of this line */
  guint tabs;        /* since the last number */
  guint padded_line; /* the first with an empty field that may be mere layout */
  gboolean line_has_numbers;
} Reader;

static gboolean
refuse (const Reader *self, guint line, const char *why, GError **error)
{
  return ulp_fail (error, ULP_ERROR_FORMAT, _ ("line %u: %s"), line, why);
}

static void
close_group (Reader *self, Level *level)
{
  guint size = self->printout->numerals->len - level->first;

  self->is_uneven |= size == 0 || (level->size != 0 && level->size != size);
  level->size = size;
}

static void
end_line (Reader *self)
{
  Level *rows = &self->levels[0];

  if (self->depth == 0 && self->printout->numerals->len > rows->first)
    {
      close_group (self, rows);
      rows->first = self->printout->numerals->len;
    }
  self->line++;
  self->gaps = 0;
  self->line_has_numbers = FALSE;
}

static gboolean
open_bracket (Reader *self, GError **error)
{
  if (++self->depth == MOST_LEVELS)
    return ulp_fail (error, ULP_ERROR_UNSUPPORTED,
                     _ ("line %u: the brackets are nested more than %d deep"), self->line,
                     ULP_MAX_BRACKET_DEPTH);
  self->levels[self->depth].first = self->printout->numerals->len;
  self->deepest = MAX (self->deepest, self->depth);
  self->gaps = 0;
  return TRUE;
}

static gboolean
close_bracket (Reader *self, GError **error)
{
  Level *level = &self->levels[self->depth];
  gboolean holds_one = self->printout->numerals->len == level->first + 1 && self->gaps == 0;

  self->gaps = 0;
  if (level->calls > 0)
    level->calls--;
  else if (self->depth == 0)
    return refuse (self, self->line, _ ("a bracket is closed that was never opened"), error);
  else if (holds_one && self->next[-1] == ')')
    return refuse (self, self->line, _ ("a number in parentheses may stand for a negative one"),
                   error);
  else
    {
      close_group (self, level);
      self->depth--;
    }
  return TRUE;
}

/* Skips "dtype=float32, device='cuda:0'" and the like, up to the parenthesis that ends the call. */
static gboolean
skip_keywords (Reader *self)
{
  size_t name = strspn (self->next, G_CSET_a_2_z "_");

  if (self->levels[self->depth].calls == 0 || name == 0 || self->next[name] != '=')
    return FALSE;
  for (int open = 0; *self->next != '\0' && (open > 0 || *self->next != ')'); self->next++)
    {
      open += (*self->next == '(') - (*self->next == ')');
      self->line += *self->next == '\n';
    }
  return TRUE;
}

/* A sign may follow at once in a complex number, and in Fortran's full columns. */
static gboolean
ends_well (const Reader *self, const UlpNumeral *numeral, const char *end)
{
  if (*end != '+' && *end != '-')
    return strchr (DELIMITERS, *end) != NULL;
  return numeral->notation != ULP_NUMERAL_INTEGER || end[strcspn (end, DELIMITERS) - 1] == 'j';
}

static gboolean
refuse_word (const Reader *self, GError **error)
{
  g_autofree char *word = ulp_prose_dup_word (self->next, DELIMITERS);

  if (g_str_has_prefix (word, "..."))
    return refuse (self, self->line,
                   _ ("“...” stands for elements that were left out. Print them all, as with "
                      "numpy.set_printoptions(threshold=sys.maxsize, floatmode=\"unique\"), or "
                      "save the array with numpy.save"),
                   error);
  return ulp_fail (error, ULP_ERROR_FORMAT, _ ("line %u: “%s” is not a number"), self->line, word);
}

static gboolean
read_number (Reader *self, GError **error)
{
  UlpNumeral numeral;
  const char *end
      = ulp_numeral_scan (self->next, self->prose->point, &numeral, self->printout->pool);

  if (end == NULL || !ends_well (self, &numeral, end))
    return refuse_word (self, error);
  if (self->line_has_numbers && self->gaps > 1)
    return refuse (self, self->line, _ ("a field is empty"), error);
  if (self->padded_line == 0 && (self->line_has_numbers ? self->tabs > 1 : self->gaps > 0))
    self->padded_line = self->line;

  /* The parts of complex numbers alternate. */
  if (numeral.is_imaginary && self->printout->numerals->len != 2 * self->imaginary++ + 1)
    return refuse (self, self->line, _ ("a complex number lacks one of its parts"), error);
  numeral.line = self->line;
  g_array_append_val (self->printout->numerals, numeral);
  self->next = end;
  self->gaps = self->tabs = 0;
  self->line_has_numbers = TRUE;
  return TRUE;
}

static gboolean
read_piece (Reader *self, GError **error)
{
  char letter = *self->next;
  size_t call = g_ascii_isalpha (letter) ? ulp_prose_measure_call (self->next) : 0;

  if (call > 0)
    {
      self->levels[self->depth].calls++;
      self->next += call;
      return TRUE;
    }
  if (strchr (DELIMITERS, letter) == NULL)
    return skip_keywords (self) || read_number (self, error);

  self->next++;
  self->gaps += letter == ',' || letter == ';';
  self->tabs += letter == '\t';
  if (letter == '\n')
    end_line (self);
  if (strchr (ULP_PROSE_OPENERS, letter) != NULL)
    return open_bracket (self, error);
  return strchr (ULP_PROSE_CLOSERS, letter) == NULL || close_bracket (self, error);
}

/* Each level's groups divide the next larger ones. Rows add no axis of length one, since a column
 * and a row of text are both plain lists. */
static UlpShape
find_shape (const Reader *self)
{
  guint count = self->printout->numerals->len, larger = count;
  const UlpShape flat = { 1, { count } };
  UlpShape shape = { 0 };

  for (int depth = 0; depth <= self->deepest + 1; depth++)
    {
      guint size = depth <= self->deepest ? self->levels[depth].size : self->imaginary > 0 ? 2 : 1;
      gboolean is_complex_pair = depth > self->deepest && self->imaginary > 0;

      if (self->is_uneven || size == 0 || larger % size != 0)
        return flat;
      if ((depth > 1 && !is_complex_pair) || larger > size)
        shape.length[shape.rank++] = larger / size;
      larger = size;
    }
  if (self->imaginary > 0)
    shape.length[shape.rank++] = 2;
  return shape.rank > 0 ? shape : flat;
}

static gboolean
read_numbers (UlpPrintout *printout, const UlpProse *prose, GError **error)
{
  Reader self = { printout, prose, prose->numbers, ulp_prose_find_line (prose, prose->numbers) };
  UlpChore chore = ulp_chore_start (_ ("Reading"));
  size_t length = strlen (prose->numbers);

  for (guint pieces = 1; *self.next != '\0'; pieces++)
    if (!read_piece (&self, error)
        || (pieces % PIECES_PER_CHECK == 0
            && !ulp_chore_advance (&chore, (guint64) (self.next - prose->numbers), length, error)))
      return FALSE;
  if (self.depth > 0 || self.levels[0].calls > 0)
    return ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is cut short: a bracket is never closed"));
  if (self.imaginary > 0 && printout->numerals->len != 2 * self.imaginary)
    return refuse (&self, self.line, _ ("a complex number lacks one of its parts"), error);
  end_line (&self);

  /* An empty column is harmless, but an empty field in only some rows is a lost number. */
  if (self.is_uneven && self.padded_line != 0)
    return refuse (&self, self.padded_line, _ ("a field is empty"), error);
  printout->shape = find_shape (&self);
  printout->has_brackets = self.deepest > 0;
  return TRUE;
}

UlpPrintout *
ulp_printout_read (UlpSource *source, uint64_t expected, GError **error)
{
  g_auto (UlpProse) prose = { 0 };
  g_autoptr (UlpPrintout) self = g_new (UlpPrintout, 1);

  *self = (UlpPrintout){ g_array_new (FALSE, FALSE, sizeof (UlpNumeral)), g_string_new (NULL) };
  return ulp_prose_read (&prose, source, expected, error) && read_numbers (self, &prose, error)
             ? g_steal_pointer (&self)
             : NULL;
}

void
ulp_printout_free (UlpPrintout *self)
{
  g_array_unref (self->numerals);
  g_string_free (self->pool, TRUE);
  g_free (self);
}

static uint64_t
quiet_nan (UlpDtype dtype, gboolean is_negative)
{
  return ulp_dtype_round (dtype, is_negative ? -INFINITY : INFINITY)
         | UINT64_C (1) << (ulp_dtypes[dtype].precision - 2);
}

static gboolean
convert_numeral (const char *spelling, UlpDtype dtype, uint64_t *bits)
{
  if (ulp_dtype_is_float (dtype) && g_str_has_suffix (spelling, "nan"))
    {
      *bits = quiet_nan (dtype, *spelling == '-');
      return TRUE;
    }
  if (ulp_dtype_parse (dtype, spelling, bits))
    return TRUE;

  /* numpy.savetxt writes integers as 1.0e+00. */
  double value = g_ascii_strtod (spelling, NULL);
  return !ulp_dtype_is_float (dtype) && value == trunc (value) && fabs (value) < 0x1p53
         && ulp_dtype_parse (dtype, ulp_text_printf ("%lld", (long long) value).text, bits);
}

UlpArray *
ulp_printout_convert (const UlpPrintout *self, UlpDtype dtype, GError **error)
{
  g_autofree guint8 *elements = ulp_array_allocate (dtype, self->numerals->len, error);
  size_t size = ulp_dtypes[dtype].size;
  UlpChore chore = ulp_chore_start (_ ("Converting"));

  if (elements == NULL)
    return NULL;
  for (guint i = 0; i < self->numerals->len; i++)
    {
      uint64_t bits;

      if (i % PIECES_PER_CHECK == 0 && !ulp_chore_advance (&chore, i, self->numerals->len, error))
        return NULL;
      if (!convert_numeral (ulp_printout_spell (self, i), dtype, &bits))
        {
          g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("line %u: %s cannot hold %.40s"),
                       ulp_printout_get (self, i)->line, ulp_dtypes[dtype].name,
                       ulp_printout_spell (self, i));
          return NULL;
        }
      memcpy (elements + i * size, &bits, size);
    }
  return ulp_array_new_take (dtype, &self->shape, g_steal_pointer (&elements));
}
