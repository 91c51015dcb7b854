/* gcc, clang and compilers like them, behind the cache. */
#pragma once

#include "worker/backend.h"

/* The `list` of the CPU's backend. */
void ulp_compiler_list (const char *compiler, UlpMessage *reply);

/* Makes the shared object @library, in @folder. Tells whether a program that is linked with these
 * flags would start with flush-to-zero. */
bool ulp_compiler_build (const UlpCompileRequest *request, const char *folder, const char *library,
                         bool *flushes_subnormals);
