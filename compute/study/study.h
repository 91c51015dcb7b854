/* A study as plain records: a launch, its results and its exact values. */
#pragma once

#include "case/launch.h"
#include "core/progress.h"
#include "study/explanation.h"
#include "ulp/pair.h"

#define ULP_EXACT_NAME "exact"

/* Marks what comes from the second of two ports. */
#define ULP_PORT_MARK "-2"

/* Ends the name of a second launch that gave other bits. */
#define ULP_AGAIN ".again"

typedef enum
{
  ULP_STATUS_OK,
  ULP_STATUS_SKIPPED,
  ULP_STATUS_FAILED
} UlpStatus;
typedef enum
{
  ULP_ORIGIN_RUN,
  ULP_ORIGIN_EMULATED,
  ULP_ORIGIN_IMPORTED
} UlpOrigin;

/* NULL-terminated, and as the file and JSON spell them. */
extern const char *const ulp_status_names[];
extern const char *const ulp_origin_names[];

/* No text is ever NULL. */
typedef struct
{
  char *name; /* DEVICE.PROFILE */
  UlpOrigin origin;
  UlpStatus status;
  char *device, *profile, *flags, *source, *compiler, *host;
  char *description;        /* of the device */
  char *message;            /* why it is not ok, or what else to know about it */
  char *log;                /* what the compiler and the kernel printed */
  double seconds;           /* in the kernel */
  gboolean did_not_compile; /* not kept in the file */
  GPtrArray *outputs;       /* UlpArray, as the launch's outputs; empty unless it is ok */
} UlpResult;

typedef struct
{
  UlpStatus status;
  char *message;
  double seconds;
  uint64_t assumed_ties, undecided;
  GPtrArray *values, *residuals; /* UlpArray, as the launch's outputs; empty unless it is ok */
} UlpExact;

/* Shared by reference, and immutable once it is filled in, but that one thread may replace its
 * lists of explanations and agreements. Outputs with the same bits are one UlpArray, so that
 * comparing pointers tells whether two results are one answer. */
typedef struct
{
  UlpLaunch *launch;
  GPtrArray *results;      /* UlpResult */
  UlpExact *exact;         /* NULL if it was not asked for */
  UlpExact *port_exact;    /* of the launch's port; NULL if there is none */
  GPtrArray *explanations; /* UlpExplanation */
  GPtrArray *agreements;   /* UlpAgreement */
  char *command;           /* that makes this study, less its -o */
  char *created;           /* ISO 8601 */
  char *version;           /* of the program that made it */
} UlpStudy;

UlpResult *ulp_result_new (const char *name);
void ulp_result_free (UlpResult *self);

/* NULL if none of the @results is called @name. */
UlpResult *ulp_results_find (const GPtrArray *results, const char *name);

/* The same record under another name, with no outputs. */
UlpResult *ulp_result_copy_as (const UlpResult *self, const char *name);

/* "emulated" or "imported", translated; NULL for a result that really ran. */
const char *ulp_result_get_caveat (const UlpResult *self);

const char *ulp_status_get_label (UlpStatus status);

/* The texts of a result that are stored under their members' names. NULL-terminated. */
typedef struct
{
  const char *name;
  glong offset;
} UlpResultText;

extern const UlpResultText ulp_result_texts[];

UlpExact *ulp_exact_new (void);
void ulp_exact_free (UlpExact *self);

UlpStudy *ulp_study_new (UlpLaunch *launch);
UlpStudy *ulp_study_ref (UlpStudy *self);
void ulp_study_unref (UlpStudy *self); /* accepts NULL */

static inline UlpResult *
ulp_study_get_result (const UlpStudy *self, guint i)
{
  return self->results->pdata[i];
}

static inline gboolean
ulp_study_has_exact (const UlpStudy *self)
{
  return self->exact != NULL && self->exact->status == ULP_STATUS_OK;
}

/* One output of the result called @name, or of "exact". A wrong or NULL @name lists the right ones.
 */
UlpSide *ulp_study_dup_side (const UlpStudy *self, const char *name, guint output, GError **error);

/* What to say before all else: that two ports compute different things, since their exact values
 * differ. Empty if they agree, or if there are not two. */
char *ulp_study_compare_ports (const UlpStudy *self, const UlpProgress *progress, GError **error);

/* Sentences on what the run assumed, and on includes that it did not find. They are not kept in the
 * file, and may be empty. */
char *ulp_study_dup_assumptions (const UlpStudy *self);

/* The launch, or its port, that the result or the exact values called @name come from. */
UlpLaunch *ulp_study_get_launch_of (const UlpStudy *self, const char *name);

/* The stored one of these two, in either order; or NULL. */
UlpExplanation *ulp_study_find_explanation (const UlpStudy *self, const char *a, const char *b,
                                            guint output);

/* In the place of any about the same two. Whoever holds the former list keeps that as it was. */
void ulp_study_add_explanation (UlpStudy *self, UlpExplanation *explanation);

/* The results that are ok, grouped by identical bits: a list of lists of borrowed UlpResult, in
 * the order of their first members. */
GPtrArray *ulp_study_group_answers (const UlpStudy *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpResult, ulp_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpExact, ulp_exact_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpStudy, ulp_study_unref)
