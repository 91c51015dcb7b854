/* What the backends share: failures, the log, libraries loaded at run time, and child programs. */
#pragma once

#include "worker/protocol.h"

#define ULP_COUNT(array) (sizeof (array) / sizeof (array)[0])

/* Records why the request failed, and returns false. */
bool ulp_worker_fail (const char *format, ...) __attribute__ ((format (printf, 1, 2)));
const char *ulp_worker_get_failure (void);

/* What compilers said during this request. It is bounded; the start is kept. */
void ulp_worker_log (const char *text, size_t size);
const char *ulp_worker_get_log (void);
void ulp_worker_clear_log (void);

/* Adds one entry to the reply to ULP_REQUEST_LIST. */
void ulp_worker_list_device (UlpMessage *reply, UlpProblem problem, const char *description,
                             const char *compiler, uint64_t features);

/* Like malloc () and asprintf (), but the worker ends if there is no memory. */
void *ulp_worker_allocate (size_t size);
char *ulp_worker_printf (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

typedef struct
{
  const char *name;
  void *slot; /* the address of a function pointer */
} UlpSymbol;

bool ulp_worker_load_symbols (void *library, const UlpSymbol *symbols, size_t count);

/* Runs a program with no shell, adds its output to the log, and gives its exit status, or -1
 * after ulp_worker_fail (). */
int ulp_worker_run (const char *const *argv);

/* UlpTransferFuncs whose channel points at a file descriptor. */
bool ulp_worker_read (void *fd, void *bytes, size_t size);
bool ulp_worker_write (void *fd, void *bytes, size_t size);

/* Those that this process may use. */
int ulp_worker_count_cores (void);

/* Memory between forbidden pages, so that a wild write crashes and harms no neighbour. NULL after
 * ulp_worker_fail (). */
void *ulp_worker_map_fenced (size_t size);
void ulp_worker_unmap_fenced (void *memory, size_t size);
