/* What a device's own exp, division and so on give. A replay notes the operands that have no answer
 * yet, and a one-line kernel on the device then computes them, under the result's own flags. */
#pragma once

#include "explain/bench.h"
#include "explain/sites.h"

typedef struct UlpOracle UlpOracle;

/* All three must outlive it. */
UlpOracle *ulp_oracle_new (UlpBench *bench, const UlpResult *result, const UlpSites *sites);
void ulp_oracle_free (UlpOracle *self); /* accepts NULL */

gboolean ulp_oracle_is_present (UlpOracle *self);

/* Whether its division and square root may be its own. A CPU's are among the other methods. */
gboolean ulp_oracle_may_approximate (UlpOracle *self);

/* Until the device has answered, this machine's C library does. */
const UlpOverride *ulp_oracle_get_override (UlpOracle *self, const UlpSite *site);

/* Asks the device what is open. TRUE if that changed an answer. No replay may be running. */
gboolean ulp_oracle_ask (UlpOracle *self);

/* Drops the open questions, which a replay of a wrong hypothesis left. */
void ulp_oracle_forget (UlpOracle *self);
