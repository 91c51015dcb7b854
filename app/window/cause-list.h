/* An explanation's causes as the rows of a list. */
#pragma once

#include "study/explanation.h"

#include <gtk/gtk.h>

/* What is unexplained comes first. */
void ulp_cause_list_fill (GtkListBox *list, const UlpExplanation *explanation);

/* The value that the row's elements have in the explanation's map. */
guint ulp_cause_list_get_mark (GtkListBoxRow *row);
