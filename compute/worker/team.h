/* The work-items of one block as fibers of one thread, so that they can wait for each other. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Compiled kernels are handed this; data/preludes/cpu.h repeats it. */
typedef struct
{
  /* Calls @item with each number below @count, and returns when all have. */
  void (*run) (void (*item) (void *data, unsigned number), void *data, unsigned count);

  /* Waits for every work-item that has not returned. Gives how many voted. */
  unsigned (*meet_block) (bool vote);

  /* Waits for the lanes of the warp that are in @mask. Gives a bit for each whose @value is not 0,
   * and replaces @value by that of the lane @source, if it came. */
  unsigned (*meet_warp) (unsigned mask, uint64_t *value, unsigned source);
} UlpTeam;

extern const UlpTeam ulp_team;

/* Frees the calling thread's fibers. */
void ulp_team_disband (void);
