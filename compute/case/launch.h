/* A case with every value settled: all that a device needs to run it, and all that a study keeps
 * to run it again. */
#pragma once

#include "array/array.h"

typedef enum
{
  ULP_DIALECT_OPENCL,
  ULP_DIALECT_CUDA
} UlpDialect;

typedef enum
{
  ULP_ACCESS_VALUE,  /* a scalar */
  ULP_ACCESS_READ,   /* an input buffer */
  ULP_ACCESS_WRITE,  /* an output whose first content the kernel never reads */
  ULP_ACCESS_UPDATE, /* an output that is also an input */
} UlpAccess;

/* NULL-terminated, by UlpAccess. */
extern const char *const ulp_access_names[];

typedef struct
{
  char *name;
  UlpAccess access;
  UlpArray *value; /* before the launch */
} UlpArgument;

/* Shared by reference, and immutable once it is filled in. */
typedef struct
{
  char *case_name;
  char *source_name; /* a file name with no folder; its ending tells the dialect */
  char *source;
  char *kernel;
  GStrv defines;        /* NAME=VALUE */
  GPtrArray *arguments; /* UlpArgument, in the kernel's order */
  GPtrArray *outputs;   /* those of the arguments that the kernel writes */
  uint64_t grid[3];     /* work-items, x first */
  uint64_t block[3];
} UlpLaunch;

UlpLaunch *ulp_launch_new (void);
UlpLaunch *ulp_launch_ref (UlpLaunch *self);
void ulp_launch_unref (UlpLaunch *self); /* accepts NULL */

void ulp_launch_add_argument (UlpLaunch *self, const char *name, UlpAccess access, UlpArray *value);

static inline const UlpArgument *
ulp_launch_get_argument (const UlpLaunch *self, guint i)
{
  return self->arguments->pdata[i];
}

static inline const UlpArgument *
ulp_launch_get_output (const UlpLaunch *self, guint i)
{
  return self->outputs->pdata[i];
}

/* A NULL @name is the first output. A wrong one lists the right ones. */
gboolean ulp_launch_find_output (const UlpLaunch *self, const char *name, guint *output,
                                 GError **error);

/* Sets the largest usual block that divides the grid, so that no work-item runs past its end. */
void ulp_launch_choose_block (UlpLaunch *self);

/* Whether the names and sizes are ones that can be launched. */
gboolean ulp_launch_check (const UlpLaunch *self, GError **error);

UlpDialect ulp_launch_get_dialect (const UlpLaunch *self);

/* The text to compile: @prelude, the defines, and the source under its own name and line numbers.
 */
GString *ulp_launch_compose (const UlpLaunch *self, const char *prelude);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpLaunch, ulp_launch_unref)
