/* A row for each parameter of a case, or each argument of a kernel. */
#pragma once

#include "case/case.h"

#include <adwaita.h>

#define ULP_TYPE_PARAMETER_LIST (ulp_parameter_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpParameterList, ulp_parameter_list, ULP, PARAMETER_LIST, AdwBin)

/* What was entered stays with its name, until the list is cleared. */
void ulp_parameter_list_show (UlpParameterList *self, UlpCase *spec);
void ulp_parameter_list_clear (UlpParameterList *self);

/* NAME=VALUE for each that is not at its default. */
GStrv ulp_parameter_list_dup_settings (UlpParameterList *self);
