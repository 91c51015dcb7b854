/* The temporary folder of a child and its compilers. It is locked while it is in use, so one that a
 * killed worker has left is told apart, and is removed by the next. */
#pragma once

typedef struct
{
  char *path; /* NULL if it could not be made */
  int lock, failure;
} UlpScratch;

UlpScratch ulp_scratch_make (void);
void ulp_scratch_remove (UlpScratch *self);

/* In the child: makes @self the TMPDIR, and what ulp_scratch_get () gives. */
void ulp_scratch_adopt (const UlpScratch *self);

/* NULL after ulp_worker_fail (). */
const char *ulp_scratch_get (void);
