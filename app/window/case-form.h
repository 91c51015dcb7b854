/* A case's parameters, and the devices and profiles to run it on. */
#pragma once

#include "run/run.h"

#include <adwaita.h>

#define ULP_TYPE_CASE_FORM (ulp_case_form_get_type ())
G_DECLARE_FINAL_TYPE (UlpCaseForm, ulp_case_form, ULP, CASE_FORM, AdwBin)

/* A built-in case that is shown already keeps what was typed. */
void ulp_case_form_set_case (UlpCaseForm *self, UlpCase *spec);
UlpCase *ulp_case_form_get_case (UlpCaseForm *self);

void ulp_case_form_set_devices (UlpCaseForm *self, GPtrArray *devices);

/* Only what differs from the defaults is set. Fails if no device or no profile is on. */
gboolean ulp_case_form_get_options (UlpCaseForm *self, UlpRunOptions *options, GError **error);
