/* The first page: the built-in cases, files to open, recent studies, and the devices found. */
#pragma once

#include <adwaita.h>

#define ULP_TYPE_START_PAGE (ulp_start_page_get_type ())
G_DECLARE_FINAL_TYPE (UlpStartPage, ulp_start_page, ULP, START_PAGE, AdwBin)

void ulp_start_page_set_devices (UlpStartPage *self, GPtrArray *devices);
