/* NVIDIA's run-time compiler, loaded by name. It needs no driver. */
#pragma once

#include "worker/backend.h"

/* Looks where docs/devices.md says. With a @newest_major other than 0, a newer NVRTC is taken
 * only if there is no other. */
bool ulp_nvrtc_open (int newest_major);

/* As the driver counts: 13.0 is 13000. */
int ulp_nvrtc_get_version (void);

/* The newest architecture, such as 90, that this NVRTC knows and that is at most @limit; or 0. */
int ulp_nvrtc_best_architecture (int limit);

/* Gives a cubin, or else PTX, and the kernel's name in it. The caller frees both. */
bool ulp_nvrtc_compile (const UlpCompileRequest *request, int architecture, bool cubin,
                        char **image, char **symbol);
