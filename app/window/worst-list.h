/* The worst elements of the pair, with the chosen one selected. */
#pragma once

#include "app/window/comparison.h"

#include <adwaita.h>

#define ULP_TYPE_WORST_LIST (ulp_worst_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpWorstList, ulp_worst_list, ULP, WORST_LIST, AdwBin)

void ulp_worst_list_bind (UlpWorstList *self, UlpComparison *comparison);
