/* The size of a launch whose arguments come from its kernel's signature. */
#pragma once

#include "case/case.h"
#include "frontend/prototype.h"

/* Takes the grid and the block from @spec. What it leaves open follows from the kernel and its
 * first output, and is added to what the launch has assumed. */
gboolean ulp_launch_choose_size (UlpLaunch *launch, const UlpCase *spec,
                                 const UlpPrototype *prototype, GError **error);
