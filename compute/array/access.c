#include "array/access.h"

#include "array/unpack.h"

enum
{
  LONG_RUN = 1024, /* elements that are worth a system call */
  SHORT_RUN = 64,
  SMALL_ARRAY = 1 << 20,
  TILE_BYTES = 32 << 20,
  CHUNK_TILE_BYTES = 136 << 20,
  LARGE_CHUNK_BYTES = 8 << 20,
  MODEST_ARRAY = 1 << 28
};

#define MOST_DECODINGS 2.5

typedef struct
{
  UlpArray *const *arrays;
  guint count;
  const UlpBox *box;
} Request;

static UlpOrder
get_order (UlpArray *array)
{
  return ulp_array_is_unpacked (array) ? ULP_ORDER_C : array->order;
}

static uint64_t
common_divisor (uint64_t a, uint64_t b)
{
  return b == 0 ? a : common_divisor (b, a % b);
}

/* How often a chunk is decoded on average, when the whole array is read in such tiles. */
static double
count_decodings (UlpArray *array, const UlpShape *tile)
{
  double times = 1;

  for (int axis = 0; get_order (array) == ULP_ORDER_CHUNKS && axis < tile->rank; axis++)
    {
      uint64_t chunk = array->chunk.length[axis], length = tile->length[axis];

      if (length < array->shape.length[axis])
        times *= (double) (length + chunk - common_divisor (chunk, length)) / (double) length;
    }
  return times;
}

/* The smallest box that @array gives without waste. */
static UlpShape
get_grain (UlpArray *array, const UlpShape *limit, uint64_t run)
{
  UlpShape grain = ulp_tile_unit (limit->rank);

  if (get_order (array) == ULP_ORDER_CHUNKS)
    return array->chunk;
  ulp_tile_grow (&grain, limit, run, get_order (array) == ULP_ORDER_FORTRAN);
  return grain;
}

static double
count_most_decodings (const Request *request, const UlpShape *tile)
{
  double most = 1;

  for (guint i = 0; i < request->count; i++)
    most = MAX (most, count_decodings (request->arrays[i], tile));
  return most;
}

/* The smallest tile that holds every array's grain, and whole chunks of the longest kind. */
static UlpShape
join_grains (const Request *request, uint64_t run)
{
  const UlpShape *limit = &request->box->size;
  UlpShape tile = ulp_tile_unit (limit->rank), unit = tile;

  for (guint i = 0; i < request->count; i++)
    {
      UlpShape grain = get_grain (request->arrays[i], limit, run);
      UlpShape *joined = get_order (request->arrays[i]) == ULP_ORDER_CHUNKS ? &unit : &tile;

      for (int axis = 0; axis < tile.rank; axis++)
        joined->length[axis] = MAX (joined->length[axis], grain.length[axis]);
    }
  for (int axis = 0; axis < tile.rank; axis++)
    tile.length[axis] += unit.length[axis] - 1 - (tile.length[axis] - 1) % unit.length[axis];
  return tile;
}

/* Unlike chunks are cut by a tile's faces, and a larger tile cuts fewer. */
static void
spare_chunks (const Request *request, UlpShape *tile, uint64_t most)
{
  for (gboolean has_grown = TRUE; has_grown;)
    {
      has_grown = FALSE;
      for (int axis = 0; axis < tile->rank; axis++)
        {
          UlpShape larger = *tile;

          larger.length[axis] *= 2;
          if (ulp_tile_count_within (&larger, &request->box->size) <= most
              && count_most_decodings (request, &larger)
                     < 0.95 * count_most_decodings (request, tile))
            {
              *tile = larger;
              has_grown = TRUE;
            }
        }
    }
}

static gboolean
all_have_order (const Request *request, UlpOrder order)
{
  for (guint i = 0; i < request->count; i++)
    if (get_order (request->arrays[i]) != order)
      return FALSE;
  return TRUE;
}

static uint64_t
count_most_in_tile (const Request *request)
{
  uint64_t bytes = 0, chunk = 0;

  for (guint i = 0; i < request->count; i++)
    {
      bytes += ulp_dtypes[request->arrays[i]->dtype].size;
      if (get_order (request->arrays[i]) == ULP_ORDER_CHUNKS)
        chunk = MAX (chunk, ulp_shape_count (&request->arrays[i]->chunk));
    }
  g_assert (bytes > 0);
  return CLAMP (chunk, TILE_BYTES / bytes, CHUNK_TILE_BYTES / bytes);
}

static gboolean
find_tile (const Request *request, UlpShape *tile)
{
  const UlpShape *limit = &request->box->size;
  uint64_t most = count_most_in_tile (request);

  *tile = ulp_tile_unit (limit->rank);
  if (all_have_order (request, ULP_ORDER_C))
    return TRUE;
  if (ulp_array_count (request->arrays[0]) <= SMALL_ARRAY)
    {
      ulp_tile_grow (tile, limit, SMALL_ARRAY, FALSE);
      return TRUE;
    }
  for (uint64_t run = LONG_RUN; run >= SHORT_RUN; run /= 2)
    {
      *tile = join_grains (request, run);
      spare_chunks (request, tile, most);
      if (ulp_tile_count_within (tile, limit) <= most
          && count_most_decodings (request, tile) <= MOST_DECODINGS)
        return TRUE;
    }
  return FALSE;
}

/* One that is not in C order, and of those the one that asks for the largest tile. */
static UlpArray *
find_most_awkward (const Request *request)
{
  UlpArray *found = NULL;
  uint64_t largest = 0;

  for (guint i = 0; i < request->count; i++)
    {
      UlpShape grain = get_grain (request->arrays[i], &request->box->size, LONG_RUN);

      if (get_order (request->arrays[i]) != ULP_ORDER_C && ulp_shape_count (&grain) > largest)
        {
          found = request->arrays[i];
          largest = ulp_shape_count (&grain);
        }
    }
  return found;
}

gboolean
ulp_route_plan (UlpRoute *self, UlpArray *const *arrays, guint count, const UlpBox *box,
                GError **error)
{
  Request request = { arrays, count, box };
  UlpShape tile;

  while (!find_tile (&request, &tile))
    {
      UlpArray *awkward = find_most_awkward (&request);

      if (awkward != NULL && !ulp_array_unpack (awkward, error))
        return FALSE;
    }
  self->is_reversed = all_have_order (&request, ULP_ORDER_FORTRAN);
  ulp_tile_grow (&tile, &box->size, ULP_SLAB_ELEMENTS, self->is_reversed);

  /* A tile that is as long as the box need not lie on the grid. */
  for (int axis = 0; axis < tile.rank; axis++)
    if (tile.length[axis] >= box->size.length[axis])
      tile.length[axis] = MAX (arrays[0]->shape.length[axis], 1);
  self->tile_count = ulp_tile_count_within (&tile, &box->size);
  self->tiles = ulp_tiles_cut (box, &tile);
  return TRUE;
}

gboolean
ulp_array_expect_slabs (UlpArray *array, GError **error)
{
  if (ulp_array_count (array) <= SMALL_ARRAY)
    return TRUE;

  UlpShape slab = ulp_tile_unit (array->shape.rank);
  UlpShape run = get_grain (array, &array->shape, SHORT_RUN);

  ulp_tile_grow (&slab, &array->shape, ULP_SLAB_ELEMENTS, FALSE);

  gboolean is_cheap = get_order (array) == ULP_ORDER_FORTRAN
                          ? ulp_tile_count_within (&run, &slab) == ulp_shape_count (&run)
                          : count_decodings (array, &slab) <= MOST_DECODINGS;
  return is_cheap || ulp_array_unpack (array, error);
}

gboolean
ulp_array_has_large_chunks (UlpArray *array)
{
  return get_order (array) == ULP_ORDER_CHUNKS
         && ulp_shape_count (&array->chunk) * ulp_dtypes[array->dtype].size > LARGE_CHUNK_BYTES;
}

gboolean
ulp_array_expect_samples (UlpArray *array, const UlpBox *box, uint64_t count, GError **error)
{
  if (get_order (array) != ULP_ORDER_CHUNKS || ulp_array_count (array) <= SMALL_ARRAY)
    return TRUE;

  uint64_t chunk = ulp_shape_count (&array->chunk);
  double decoded
      = (double) count * (double) chunk * (double) ulp_tiles_cut (box, &array->chunk).count;

  /* Where the copy is modest, it also spares every later look at an element a large chunk. */
  gboolean is_cheap
      = decoded <= 2 * (double) ulp_array_count (array)
        && (!ulp_array_has_large_chunks (array) || ulp_array_count (array) > MODEST_ARRAY);
  return is_cheap || ulp_array_unpack (array, error);
}
