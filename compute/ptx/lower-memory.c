/* Loads, stores and atomics, and what work-items do together. */
#include "ptx/lower.h"

/* An address tells its space, and lanes run in step, so none of these changes anything. */
static void
take_hints (UlpLowering *self)
{
  while (ulp_lowering_take_one (
             self,
             "global local shared shared::cta const param param::entry param::func to v2 v4 nc "
             "volatile weak relaxed acquire release acq_rel sc cta gpu gl sys ca cg cs lu cv wb wt")
         >= 0)
    continue;
}

static void
lower_access (UlpLowering *self, int stores)
{
  guint count;
  const UlpOperand *items = ulp_lowering_get_items (self, stores ? 1 : 0, &count);
  uint64_t offset;
  UlpRef base = ulp_lowering_read_address (self, ulp_lowering_get (self, stores ? 0 : 1), &offset);
  g_autofree UlpRef *loaded = g_new (UlpRef, count);

  take_hints (self);
  for (guint i = 0; i < count; i++, offset += ulp_dtypes[self->types[0]].size)
    {
      UlpDtype dtype = ulp_lowering_get_moved_type (self, &items[i]);

      if (stores)
        ulp_emit_store (self->builder, dtype, base, offset,
                        ulp_lowering_read (self, &items[i], dtype));
      else
        loaded[i] = ulp_emit_load (self->builder, dtype, base, offset);
    }

  /* Only now, since one of the registers may hold the address. */
  for (guint i = 0; !stores && i < count; i++)
    ulp_lowering_write (self, &items[i], ulp_lowering_get_moved_type (self, &items[i]), loaded[i]);
}

static void
lower_address_conversion (UlpLowering *self, int unused)
{
  take_hints (self);
  ulp_set_result (self, ULP_UINT64, ulp_source (self, 1, ULP_UINT64));
}

static void
lower_atomic (UlpLowering *self, int has_result)
{
  int kind = ulp_lowering_take_one (self, "add min max and or xor exch cas inc dec");
  UlpDtype dtype = self->types[0];
  UlpInstruction atomic = { ULP_OP_ATOMIC, dtype, .atomic = (UlpAtomic) MAX (kind, 0) };
  guint first = has_result ? 1 : 0;

  self->refused |= kind < 0 || (ulp_dtype_is_float (dtype) && kind != ULP_ATOMIC_ADD);
  atomic.manner.flushes
      = dtype == ULP_FLOAT32 && strstr (self->statement->opcode, ".shared") == NULL;
  ulp_lowering_take (self, "noftz");
  take_hints (self);
  atomic.operands[0]
      = ulp_lowering_read_address (self, ulp_lowering_get (self, first), &atomic.offset);
  atomic.operands[1] = ulp_source (self, first + 1, dtype);
  if (kind == ULP_ATOMIC_COMPARE_SWAP)
    atomic.operands[2] = ulp_source (self, first + 2, dtype);

  UlpRef old = ulp_emit (self->builder, dtype, atomic);
  if (has_result)
    ulp_set_result (self, dtype, old);
}

static void
lower_fence (UlpLowering *self, int unused)
{
  take_hints (self);
}

/* bar.red d, barrier, predicate: the votes are counted in shared memory of its own. */
static void
lower_counting_barrier (UlpLowering *self)
{
  enum
  {
    COUNT,
    ANY,
    ALL
  };
  int kind = ulp_lowering_take_one (self, "popc or and");
  UlpBuilder *builder = self->builder;
  UlpRef zero = ulp_emit_constant (builder, 0);
  UlpRef vote = ulp_emit_with (builder, ULP_OP_XOR, ULP_UINT8, ulp_source (self, 2, ULP_UINT8),
                               kind == ALL);
  UlpRef total = ulp_emit_constant (
      builder,
      ulp_program_add_area (builder->program, "votes", ULP_SPACE_SHARED, sizeof (uint32_t), NULL));

  self->refused |= kind < 0 || self->statement->operands.count != 3;
  ulp_builder_sync (builder, ULP_OP_SYNC_BLOCK);
  ulp_emit_store (builder, ULP_UINT32, total, 0, zero);
  ulp_builder_sync (builder, ULP_OP_SYNC_BLOCK);
  ulp_emit (builder, ULP_UINT32,
            (UlpInstruction){ ULP_OP_ATOMIC, ULP_UINT32, .operands = { total, vote },
                              .atomic = ULP_ATOMIC_ADD });
  ulp_builder_sync (builder, ULP_OP_SYNC_BLOCK);

  UlpRef votes = ulp_emit_load (builder, ULP_UINT32, total, 0);
  ulp_set_result (self, ULP_UINT32,
                  kind == COUNT
                      ? votes
                      : ulp_emit_compare (builder, ULP_UINT32, votes,
                                          kind == ANY ? ULP_IF_GREATER : ULP_IF_EQUAL, zero));
}

/* Only the barrier of the whole block: a count of threads is refused. */
static void
lower_barrier (UlpLowering *self, int unused)
{
  gboolean of_warp = ulp_lowering_take (self, "warp");

  while (ulp_lowering_take_one (self, "cta aligned") >= 0)
    continue;
  if (ulp_lowering_take (self, "red"))
    {
      lower_counting_barrier (self);
      return;
    }
  self->refused |= !ulp_lowering_take (self, "sync") || self->statement->operands.count != 1;
  ulp_builder_sync (self->builder, of_warp ? ULP_OP_SYNC_WARP : ULP_OP_SYNC_BLOCK);
}

static void
lower_shuffle (UlpLowering *self, int unused)
{
  int kind = ulp_lowering_take_one (self, "idx up down bfly");
  guint count;
  const UlpOperand *into = ulp_lowering_get_items (self, 0, &count);
  UlpDtype dtype = ulp_lowering_get_moved_type (self, into);
  UlpRef value = ulp_source (self, 1, dtype), distance = ulp_source (self, 2, ULP_UINT32),
         control = ulp_source (self, 3, ULP_UINT32);
  UlpRef in_range;

  self->refused |= kind < 0;
  ulp_lowering_take (self, "sync");
  ulp_lowering_write (self, into, dtype,
                      ulp_emit_shuffle (self->builder, (UlpShuffle) MAX (kind, 0), dtype, value,
                                        distance, control, &in_range));
  if (count > 1)
    ulp_lowering_write (self, &into[1], ULP_UINT8, in_range);
}

static void
lower_vote (UlpLowering *self, int unused)
{
  enum
  {
    BALLOT,
    ANY,
    ALL
  };
  int kind = ulp_lowering_take_one (self, "ballot any all");
  UlpBuilder *builder = self->builder;
  UlpRef votes
      = ulp_emit_ballot (builder, ulp_emit_with (builder, ULP_OP_XOR, ULP_UINT8,
                                                 ulp_source (self, 1, ULP_UINT8), kind == ALL));

  self->refused |= kind < 0;
  if (ulp_lowering_take (self, "sync"))
    votes = ulp_emit_integer (builder, ULP_OP_AND, ULP_UINT32, votes,
                              ulp_source (self, 2, ULP_UINT32));
  if (kind != BALLOT)
    votes
        = ulp_emit_compare (builder, ULP_UINT32, votes, kind == ANY ? ULP_IF_GREATER : ULP_IF_EQUAL,
                            ulp_emit_constant (builder, 0));
  ulp_set_result (self, ULP_UINT32, votes);
}

static void
lower_active_mask (UlpLowering *self, int unused)
{
  ulp_set_result (self, ULP_UINT32,
                  ulp_emit_ballot (self->builder, ulp_emit_constant (self->builder, 1)));
}

const UlpHandler ulp_memory_handlers[] = {
  { "ld", lower_access, FALSE },
  { "ldu", lower_access, FALSE },
  { "st", lower_access, TRUE },
  { "cvta", lower_address_conversion },
  { "atom", lower_atomic, TRUE },
  { "red", lower_atomic, FALSE },
  { "membar", lower_fence },
  { "fence", lower_fence },
  { "bar", lower_barrier },
  { "barrier", lower_barrier },
  { "shfl", lower_shuffle },
  { "vote", lower_vote },
  { "activemask", lower_active_mask },
  { NULL },
};
