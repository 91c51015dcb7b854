/* The kernels of the case fd-step. */
#include "opencl.h"

#include "data/cases/fd-step-setup.cl"
#include "data/cases/fd-step.cl"

static void
call_fd_step (void *const *arguments)
{
  fd_step (ARGUMENT (float *, 0), ARGUMENT (float *, 1), ARGUMENT (float *, 2), ARGUMENT (int, 3),
           ARGUMENT (int, 4), ARGUMENT (int, 5), ARGUMENT (float, 6), ARGUMENT (float, 7));
}

static void
call_make_jump (void *const *arguments)
{
  make_jump (ARGUMENT (float *, 0), ARGUMENT (int, 1), ARGUMENT (int, 2), ARGUMENT (float, 3),
             ARGUMENT (float, 4));
}

static void
call_make_speed (void *const *arguments)
{
  make_speed (ARGUMENT (float *, 0), ARGUMENT (int, 1), ARGUMENT (int, 2));
}

const Kernel fd_step_kernel = { "fd_step", NULL, NULL, "pppvvvvv", call_fd_step };
const Kernel make_jump_kernel = { "make_jump", NULL, NULL, "pvvvv", call_make_jump };
const Kernel make_speed_kernel = { "make_speed", NULL, NULL, "pvv", call_make_speed };
