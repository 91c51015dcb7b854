/* A fiber is started with makecontext (), but switched with siglongjmp (), which needs no system
 * call. The fortified form of that refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "worker/team.h"

#include "worker/support.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum
{
  WARP_SIZE = 32,
  STACK_SIZE = 1 << 20, /* only what is used takes memory */
  FENCE_SIZE = 1 << 16
};

typedef enum
{
  READY,
  AT_WARP,
  AT_BLOCK,
  ENDED
} State;

typedef struct
{
  sigjmp_buf place;
  char *stack;
  State state;
  unsigned mask, source, votes;
  uint64_t offered, taken;
} Fiber;

static _Thread_local struct
{
  Fiber *fibers, *running;
  unsigned count;
  sigjmp_buf scheduler;
  void (*item) (void *data, unsigned number);
  void *data;
} team;

static void
jump (sigjmp_buf from, sigjmp_buf to)
{
  if (sigsetjmp (from, 0) == 0)
    siglongjmp (to, 1);
}

static const Fiber *
wait_in (State state)
{
  team.running->state = state;
  jump (team.running->place, team.scheduler);
  return team.running;
}

static void
serve (void)
{
  for (;;)
    {
      wait_in (ENDED);
      team.item (team.data, (unsigned) (team.running - team.fibers));
    }
}

static void
start_fiber (Fiber *fiber)
{
  ucontext_t context;

  fiber->stack = mmap (NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (fiber->stack == MAP_FAILED || mprotect (fiber->stack, FENCE_SIZE, PROT_NONE) != 0
      || getcontext (&context) != 0)
    {
      perror ("a work-item's stack");
      abort ();
    }
  context.uc_stack = (stack_t){ .ss_sp = fiber->stack, .ss_size = STACK_SIZE };
  makecontext (&context, serve, 0);
  team.running = fiber;
  if (sigsetjmp (team.scheduler, 0) == 0)
    setcontext (&context);
}

/* The lanes of a warp that wait with one mask go on once all of that mask are there, or have
 * ended. When nothing else can go on, those that are there are enough. */
static bool
release_lanes (Fiber *warp, unsigned size, unsigned mask, bool is_stuck)
{
  unsigned there = 0, missing = 0, votes = 0;

  for (unsigned lane = 0; lane < size; lane++)
    if (warp[lane].state == AT_WARP && warp[lane].mask == mask)
      {
        there |= 1U << lane;
        votes |= (unsigned) (warp[lane].offered != 0) << lane;
      }
    else if (warp[lane].state != ENDED)
      missing |= mask & 1U << lane;
  if (missing != 0 && !is_stuck)
    return false;
  for (unsigned lane = 0; lane < size; lane++)
    if (there >> lane & 1)
      {
        unsigned source = warp[lane].source % WARP_SIZE;

        warp[lane].taken = warp[there >> source & 1 ? source : lane].offered;
        warp[lane].votes = votes & mask;
        warp[lane].state = READY;
      }
  return true;
}

static bool
release_warps (bool is_stuck)
{
  bool any = false;

  for (unsigned i = 0; i < team.count; i++)
    if (team.fibers[i].state == AT_WARP)
      {
        unsigned first = i - i % WARP_SIZE, rest = team.count - first;

        any |= release_lanes (team.fibers + first, rest < WARP_SIZE ? rest : WARP_SIZE,
                              team.fibers[i].mask, is_stuck);
      }
  return any;
}

static bool
release_block (void)
{
  unsigned votes = 0;
  bool any = false;

  for (unsigned i = 0; i < team.count; i++)
    votes += team.fibers[i].state == AT_BLOCK && team.fibers[i].offered != 0;
  for (unsigned i = 0; i < team.count; i++)
    if (team.fibers[i].state == AT_BLOCK)
      {
        team.fibers[i].votes = votes;
        team.fibers[i].state = READY;
        any = true;
      }
  return any;
}

static void
run (void (*item) (void *data, unsigned number), void *data, unsigned count)
{
  if (team.count != count)
    {
      ulp_team_disband ();
      team.fibers = ulp_worker_allocate (count * sizeof (Fiber));
      for (; team.count < count; team.count++)
        start_fiber (&team.fibers[team.count]);
    }
  team.item = item;
  team.data = data;
  for (unsigned i = 0; i < count; i++)
    team.fibers[i].state = READY;
  do
    for (team.running = team.fibers; team.running < team.fibers + count; team.running++)
      if (team.running->state == READY)
        jump (team.scheduler, team.running->place);
  while (release_warps (false) || release_warps (true) || release_block ());
}

static unsigned
meet_block (bool vote)
{
  team.running->offered = vote;
  return wait_in (AT_BLOCK)->votes;
}

static unsigned
meet_warp (unsigned mask, uint64_t *value, unsigned source)
{
  team.running->mask = mask;
  team.running->offered = *value;
  team.running->source = source;
  *value = wait_in (AT_WARP)->taken;
  return team.running->votes;
}

void
ulp_team_disband (void)
{
  while (team.count > 0)
    munmap (team.fibers[--team.count].stack, STACK_SIZE);
  free (team.fibers);
  team.fibers = NULL;
}

const UlpTeam ulp_team = { run, meet_block, meet_warp };
