/* The main window: it moves between the pages, and opens, runs and saves. */
#pragma once

#include "app/window/study-page.h"

#define ULP_TYPE_WINDOW (ulp_window_get_type ())
G_DECLARE_FINAL_TYPE (UlpWindow, ulp_window, ULP, WINDOW, AdwApplicationWindow)

/* A study, a case file, or arrays as FILE or FILE:NAME. */
void ulp_window_open (UlpWindow *self, const char *const *paths);

UlpStudyPage *ulp_window_get_study_page (UlpWindow *self);
