/* The comparison as it is shown, as a report. */
#pragma once

#include "app/window/study-page.h"

/* These need the statistics to be there. */
void ulp_export_report (UlpStudyPage *page);
void ulp_export_to_clipboard (UlpStudyPage *page);
