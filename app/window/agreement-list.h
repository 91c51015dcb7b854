/* The flags that make a study's devices agree, as the rows of a list. */
#pragma once

#include "study/study.h"

#include <gtk/gtk.h>

/* Hides the list if there are none. */
void ulp_agreement_list_fill (GtkListBox *list, const UlpStudy *study);
