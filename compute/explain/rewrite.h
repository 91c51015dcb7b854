/* Writes a kernel's program as a hypothesis has it. */
#pragma once

#include "explain/hypothesis.h"
#include "ptx/builder.h"

/* Called for each site with its value under each hypothesis, or with the same twice if nothing was
 * changed. Gives the value that the rest of the program uses. */
typedef UlpRef (*UlpSiteFunc) (UlpBuilder *builder, const UlpSite *site, UlpRef own, UlpRef other,
                               gpointer data);

/* @other and @func may be NULL. The program must not outlive @sites. */
UlpProgram *ulp_rewrite (const UlpSites *sites, const UlpHypothesis *own,
                         const UlpHypothesis *other, UlpSiteFunc func, gpointer data);
