/* The sidebar: a card for each answer, what failed, and the matrix. */
#pragma once

#include "app/window/comparison.h"

#include <adwaita.h>

#define ULP_TYPE_ANSWERS (ulp_answers_get_type ())
G_DECLARE_FINAL_TYPE (UlpAnswers, ulp_answers, ULP, ANSWERS, AdwBin)

void ulp_answers_bind (UlpAnswers *self, UlpComparison *comparison);
