/* The cases and preludes that are compiled into the program. */
#pragma once

#include <glib.h>

#define ULP_RESOURCE_ROOT "/org/ulpscope/Ulpscope"

/* The text of preludes/@name, which must exist. It lives as long as the program. */
const char *ulp_get_prelude (const char *name);
