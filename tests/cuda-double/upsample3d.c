/* One variant of the case upsample3d: the build defines real, ORDER and VARIANT. */
#include "opencl.h"

#include "data/cases/upsample3d.cl"

#define SPELL(word) #word
#define EXPAND_AND_SPELL(macro) SPELL (macro)

static void
call (void *const *arguments)
{
  upsample3d (ARGUMENT (real *, 0), ARGUMENT (real *, 1), ARGUMENT (int, 2), ARGUMENT (int, 3),
              ARGUMENT (int, 4), ARGUMENT (int, 5), ARGUMENT (int, 6), ARGUMENT (int, 7),
              ARGUMENT (int, 8));
}

const Kernel VARIANT = { "upsample3d", EXPAND_AND_SPELL (ORDER),
                         _Generic((real) 0, float
                                  : "PKf", double
                                  : "PKd"),
                         "ppvvvvvvv", call };
