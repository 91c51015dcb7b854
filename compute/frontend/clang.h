/* Asks clang what a kernel's text says. */
#pragma once

#include "case/launch.h"
#include "core/limit.h"

/* PTX that has each float operation of the source, with its line, and nothing else: no constant
 * is folded, nothing is fused, and math functions stay calls. */
char *ulp_frontend_compile_as_written (const UlpLaunch *launch, const UlpLimit *limit,
                                       GError **error);
