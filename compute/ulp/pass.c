#include "ulp/pass.h"

#include "array/access.h"
#include "core/parallel.h"

enum
{
  ALL_PASSES_BYTES = 160 << 20,
  ONE_PASS_BYTES = 96 << 20,
  VISITOR_BYTES = 3 << 19, /* what a thread's caller keeps, at most */
  WAIT_MICROSECONDS = 50 * 1000
};

typedef struct
{
  const UlpPair *pair;
  UlpRoute route;
  UlpVisitFunc visit;
  gpointer data;
  UlpBlock tiles[ULP_PASS_THREADS];
} Pass;

static GMutex allowance_lock;
static GCond allowance_changed;
static uint64_t bytes_taken;

/* Waits until there is room for a thread. Returns how many may run, or 0 if it was cancelled. */
static guint
take_allowance (uint64_t bytes_each, uint64_t wanted, const UlpProgress *progress, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allowance_lock);

  while (bytes_taken > 0 && bytes_taken + bytes_each > ALL_PASSES_BYTES)
    {
      if (!ulp_progress_check (progress, error))
        return 0;
      g_cond_wait_until (&allowance_changed, &allowance_lock,
                         g_get_monotonic_time () + WAIT_MICROSECONDS);
    }

  uint64_t fitting = MIN (ONE_PASS_BYTES, ALL_PASSES_BYTES - bytes_taken) / bytes_each;
  guint threads = (guint) CLAMP (MIN (wanted, fitting), 1, ULP_PASS_THREADS);
  bytes_taken += threads * bytes_each;
  return threads;
}

static void
return_allowance (uint64_t bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allowance_lock);

  bytes_taken -= bytes;
  g_cond_broadcast (&allowance_changed);
}

static gboolean
visit_tile (uint64_t number, guint thread, gpointer data, GError **error)
{
  Pass *pass = data;
  UlpBox tile = ulp_tiles_get (&pass->route.tiles, number, pass->route.is_reversed);
  UlpSlabs slabs = ulp_slabs_cut (&tile, ULP_SLAB_ELEMENTS);

  if (!ulp_block_read (&pass->tiles[thread], pass->pair, &tile, error))
    return FALSE;
  for (uint64_t i = 0, first = 0; i < slabs.count; i++)
    {
      UlpBox box = ulp_slabs_get (&slabs, i);
      UlpSlab slab = { ulp_block_slice (&pass->tiles[thread], first, ulp_shape_count (&box.size)),
                       box, ulp_shape_ravel (&pass->pair->shape, box.start), number, thread };

      if (!pass->visit (&slab, pass->data, error))
        return FALSE;
      first += slab.block.count;
    }
  return TRUE;
}

gboolean
ulp_pair_pass (const UlpPair *pair, const UlpBox *box, UlpVisitFunc visit, gpointer data,
               const char *step, const UlpProgress *progress, GError **error)
{
  Pass pass = { .pair = pair, .visit = visit, .data = data };
  UlpArray *arrays[3];
  guint count = ulp_pair_list_arrays (pair, arrays);
  uint64_t bytes_each = VISITOR_BYTES;

  if (!ulp_route_plan (&pass.route, arrays, count, box, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    bytes_each += pass.route.tile_count * ulp_dtypes[arrays[i]->dtype].size;

  guint threads = take_allowance (bytes_each, MIN (ulp_thread_count (), pass.route.tiles.count),
                                  progress, error);
  if (threads == 0)
    return FALSE;

  /* Allocated here, since what a thread frees stays with that thread's heap. */
  for (guint i = 0; i < threads; i++)
    ulp_block_reserve (&pass.tiles[i], pair, pass.route.tile_count);

  gboolean done = ulp_parallel_for (pass.route.tiles.count, threads, visit_tile, &pass, step,
                                    progress, error);
  for (guint i = 0; i < threads; i++)
    ulp_block_clear (&pass.tiles[i]);
  return_allowance (threads * bytes_each);
  return done;
}

uint64_t
ulp_slab_get_position (const UlpSlab *self, uint64_t i)
{
  uint64_t index[ULP_MAX_AXES];

  ulp_shape_unravel (&self->box.size, i, index);
  for (int axis = 0; axis < self->box.size.rank; axis++)
    index[axis] += self->box.start[axis];
  return ulp_shape_ravel (&self->block.pair->shape, index);
}
