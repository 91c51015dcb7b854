/* Other values for a function than this machine's C library gives. */
#pragma once

#include "ptx/program.h"

/* The float nearest to the true value, as a compiler gives it when it folds a call. */
extern const UlpOverride ulp_correctly_rounded;

/* This processor's float32 estimate: of 1 / sqrt (a) for ULP_FN_RSQRT, and of 1 / b for
 * ULP_FN_DIVIDE. It has 12 bits, or 14 if @is_fine. NULL where there is no such instruction. */
const UlpOverride *ulp_get_estimate (gboolean is_fine);
