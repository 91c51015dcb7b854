/* Each element follows from the seed and its position alone. Only + - * / and sqrt are used, since
 * math libraries differ. */
#include "case/generator.h"

#include "case/value.h"
#include "core/error.h"

#include <math.h>

typedef struct Generator Generator;

typedef struct
{
  const char *name;
  uint64_t (*make) (const Generator *self, uint64_t position);
  double low, high;
} Kind;

struct Generator
{
  const Kind *kind;
  UlpDtype dtype;
  uint64_t count, row, components; /* a row is the last axis of whole elements */
  uint64_t seed;
  double low, high;
  gboolean has_range;
};

/* SplitMix64 */
static uint64_t
draw (uint64_t *state)
{
  uint64_t bits = *state += UINT64_C (0x9e3779b97f4a7c15);

  bits = (bits ^ bits >> 30) * UINT64_C (0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C (0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

static uint64_t
start_stream (const Generator *self, uint64_t position)
{
  uint64_t state = self->seed;

  state = draw (&state) ^ position;
  return draw (&state);
}

/* In [0, 1) */
static double
draw_share (uint64_t *state)
{
  return (double) (draw (state) >> 11) * 0x1p-53;
}

/* Integers are rounded down, and saturate. */
static uint64_t
encode (const Generator *self, double value)
{
  UlpDtype dtype = self->dtype;

  if (ulp_dtype_is_float (dtype))
    return ulp_dtype_round (dtype, value);

  uint64_t most = ulp_dtype_mask (dtype) >> ulp_dtype_is_signed (dtype);
  double least = ulp_dtype_is_signed (dtype) ? -(double) ulp_dtype_sign_bit (dtype) : 0;
  value = floor (MAX (value, least));
  return value >= (double) most ? most : value < 0 ? (uint64_t) (int64_t) value : (uint64_t) value;
}

/* In this form nothing overflows, and the ends are exact. */
static double
mix (const Generator *self, double share)
{
  return self->low * (1 - share) + self->high * share;
}

static uint64_t
make_constant (const Generator *self, uint64_t position)
{
  return encode (self, self->kind->low);
}

static uint64_t
make_iota (const Generator *self, uint64_t position)
{
  double value = self->has_range ? mix (self, (double) position / (double) MAX (self->count - 1, 1))
                                 : (double) position;

  return encode (self, ulp_dtype_is_float (self->dtype) ? value : rint (value));
}

static uint64_t
make_uniform (const Generator *self, uint64_t position)
{
  uint64_t state = start_stream (self, position);

  return encode (self, mix (self, draw_share (&state)));
}

/* log m = 2 atanh ((m - 1) / (m + 1)). For m in [1/2, 1), 18 terms leave less than 2^-57. */
static double
logarithm (double x)
{
  int exponent;
  double mantissa = frexp (x, &exponent), ratio = (mantissa - 1) / (mantissa + 1), sum = 0;

  for (int odd = 35; odd > 0; odd -= 2)
    sum = sum * ratio * ratio + 1.0 / odd;
  return 2 * ratio * sum + exponent * G_LN2;
}

/* Marsaglia's polar method. The range's ends are one standard deviation from the mean. */
static uint64_t
make_normal (const Generator *self, uint64_t position)
{
  for (uint64_t state = start_stream (self, position);;)
    {
      double x = 2 * draw_share (&state) - 1, y = 2 * draw_share (&state) - 1,
             square = x * x + y * y;

      if (square > 0 && square < 1)
        return encode (self, mix (self, 0.5)
                                 + (self->high / 2 - self->low / 2) * x
                                       * sqrt (-2 * logarithm (square) / square));
    }
}

static uint64_t
make_step (const Generator *self, uint64_t position)
{
  return encode (self,
                 position / self->components % self->row < self->row / 2 ? self->low : self->high);
}

static uint64_t
make_special (const Generator *self, uint64_t position)
{
  uint64_t state = ~start_stream (self, position), choice = draw (&state), bits = draw (&state);
  uint64_t sign = ulp_dtype_sign_bit (self->dtype);

  if (!ulp_dtype_is_float (self->dtype))
    {
      const uint64_t edges[] = { 0, 1, UINT64_MAX, sign, sign - 1 };

      return choice % 2 == 0 ? make_uniform (self, position) : edges[bits % G_N_ELEMENTS (edges)];
    }

  uint64_t least_normal = UINT64_C (1) << (ulp_dtypes[self->dtype].precision - 1),
           infinity = sign - least_normal;
  uint64_t fraction = bits % least_normal;
  const uint64_t edges[] = {
    0, 0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + least_normal / 2
  };
  const uint64_t sizes[] = { fraction, least_normal + fraction, infinity - 1 - fraction,
                             edges[bits % G_N_ELEMENTS (edges)] };
  return choice % 2 == 0 ? make_uniform (self, position)
                         : (choice & 2 ? sign : 0) | sizes[choice / 4 % G_N_ELEMENTS (sizes)];
}

static const Kind kinds[] = {
  { "zeros", make_constant, 0, 0 },   { "ones", make_constant, 1, 1 },  { "iota", make_iota, 0, 1 },
  { "uniform", make_uniform, 0, 1 },  { "normal", make_normal, -1, 1 }, { "step", make_step, 0, 1 },
  { "special", make_special, -1, 1 },
};

static const Kind *
find_kind (const char *text)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_has_prefix (text, kinds[i].name) && text[strlen (kinds[i].name)] == ':')
      return &kinds[i];
  return NULL;
}

gboolean
ulp_is_generator (const char *text)
{
  return find_kind (text) != NULL;
}

static gboolean
fill_run (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  const Generator *self = storage;
  guint width = ulp_dtypes[self->dtype].size;

  for (size_t done = 0; done < size; done += width)
    {
      uint64_t bits = self->kind->make (self, (offset + done) / width);

      memcpy ((guint8 *) into + done, &bits, width);
    }
  return TRUE;
}

static gboolean
read_box (UlpArray *array, const UlpBox *box, void *elements, GError **error)
{
  return ulp_read_runs (&array->shape, ulp_dtypes[array->dtype].size, box, fill_run, array->storage,
                        elements, error);
}

static gboolean
parse_end (const char *text, double *end)
{
  uint64_t bits = 0;

  return ulp_dtype_parse (ULP_FLOAT64, text, &bits)
         && isfinite (*end = ulp_double_from_bits (bits));
}

static gboolean
parse_option (Generator *self, const char *option, GError **error)
{
  g_auto (GStrv) ends = g_strsplit (option, "..", -1);

  if (g_str_has_prefix (option, "seed=")
      && g_ascii_string_to_unsigned (option + strlen ("seed="), 10, 0, G_MAXUINT64, &self->seed,
                                     NULL))
    return TRUE;
  self->has_range = g_strv_length (ends) == 2 && parse_end (ends[0], &self->low)
                    && parse_end (ends[1], &self->high);
  return self->has_range
         || ulp_fail (error, ULP_ERROR_USAGE,
                      _ ("“%s” is neither a range, as in -1..1, nor a seed, as in seed=7"), option);
}

static gboolean
parse_shape (Generator *self, const char *text, UlpShape *shape, GError **error)
{
  if (!ulp_parse_lengths (text, shape, error))
    return FALSE;
  if (shape->rank + (self->components > 1) > ULP_MAX_AXES)
    return ulp_fail (error, ULP_ERROR_UNSUPPORTED, _ ("it has more than %d axes"), ULP_MAX_AXES);
  if (shape->rank == 0)
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("a generator needs a shape, as in %s:64,64"),
                     self->kind->name);
  if (self->components > 1
      && (shape->rank == 1 || shape->length[shape->rank - 1] != self->components))
    shape->length[shape->rank++] = self->components;
  self->row = shape->length[shape->rank - 1 - (self->components > 1)];
  self->count = ulp_shape_count (shape);
  return ulp_shape_check (shape, error);
}

UlpArray *
ulp_generate (const char *text, UlpDtype dtype, guint components, const char *name, GError **error)
{
  static const UlpArrayOps ops = { read_box, g_free };
  const Kind *kind = find_kind (text);
  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  UlpShape shape;

  g_return_val_if_fail (kind != NULL, NULL);

  Generator self = { kind, dtype, .components = components, .low = kind->low, .high = kind->high };
  for (; *name != '\0'; name++)
    self.seed = self.seed * 257 + (guchar) *name;
  if (!parse_shape (&self, parts[1], &shape, error))
    return NULL;
  for (GStrv option = parts + 2; *option != NULL; option++)
    if (!parse_option (&self, *option, error))
      return NULL;
  if (kind->make == make_uniform && !ulp_dtype_is_float (dtype) && !self.has_range)
    {
      g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("integers need a range, as in %s:0..10"),
                   text);
      return NULL;
    }
  return kind->make == make_constant
             ? ulp_array_new_filled (dtype, &shape, make_constant (&self, 0))
             : ulp_array_new (dtype, &shape, &ops, g_memdup2 (&self, sizeof self));
}
