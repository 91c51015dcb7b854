/* The kernels of the cases const-fold, df64-phase and lerp. */
#include "opencl.h"

#include "data/cases/const-fold.cl"
#include "data/cases/df64-phase.cl"
#include "data/cases/lerp.cl"

static void
call_tabulate (void *const *arguments)
{
  tabulate (ARGUMENT (float *, 0), ARGUMENT (int, 1));
}

static void
call_dispersion_phase (void *const *arguments)
{
  dispersion_phase (ARGUMENT (float *, 0), ARGUMENT (float, 1), ARGUMENT (float, 2),
                    ARGUMENT (float, 3), ARGUMENT (float, 4), ARGUMENT (int, 5));
}

static void
call_mix_with_itself (void *const *arguments)
{
  mix_with_itself (ARGUMENT (float *, 0), ARGUMENT (int, 1), ARGUMENT (float, 2));
}

const Kernel const_fold_kernel = { "tabulate", NULL, NULL, "pv", call_tabulate };
const Kernel phase_kernel = { "dispersion_phase", NULL, NULL, "pvvvvv", call_dispersion_phase };
const Kernel lerp_kernel = { "mix_with_itself", NULL, NULL, "pvv", call_mix_with_itself };
