/* One page about a pair, to paste into a bug. It needs no display. */
#pragma once

#include "plots/view.h"
#include "run/overview.h"

typedef enum
{
  ULP_FORMAT_PNG,
  ULP_FORMAT_PDF,
  ULP_FORMAT_SVG
} UlpFormat;

/* The worst elements that a report lists, if its statistics have kept so many. */
enum
{
  ULP_REPORT_WORST = 3
};

typedef struct
{
  UlpStats *stats;
  UlpOverview *overview; /* adds the tables of its study; may be NULL */
  UlpMeasure measure;
  const UlpView *view;  /* NULL for the whole array, at the worst element */
  const char *commands; /* that make this page again */

  UlpExplanation *explanation; /* may be NULL */
  GPtrArray *agreements;       /* may be NULL */
} UlpReport;

/* Takes what the study holds about the pair by now, so that the study may grow meanwhile. */
void ulp_report_take_findings (UlpReport *self);
void ulp_report_drop_findings (UlpReport *self);

/* By the ending of @path. */
gboolean ulp_format_from_path (const char *path, UlpFormat *format, GError **error);

GBytes *ulp_report_render (const UlpReport *self, UlpFormat format, const UlpProgress *progress,
                           GError **error);

/* A failure leaves an existing file whole. */
gboolean ulp_report_save (const UlpReport *self, UlpFormat format, const char *path,
                          const UlpProgress *progress, GError **error);

/* The commands for a report on two of @overview's entries. */
char *ulp_report_dup_commands (const UlpOverview *overview, const UlpPair *pair,
                               UlpMeasure measure);
