/* A worker, or the launcher of one, with a socket for its standard input and output. */
#pragma once

#include "core/limit.h"

typedef struct
{
  GSubprocess *process;
  int socket, printed;
} UlpProcess;

/* With @is_launcher, it is also told to end when the calling thread does, since a launcher that
 * waits in a queue would not notice that we are gone. */
UlpProcess *ulp_process_new (const char *const *argv, gboolean is_launcher, GError **error);

/* Moves @size bytes in @direction, which is G_IO_IN or G_IO_OUT. Gives how many it moved before the
 * socket had to be waited for, or -1 if it is closed. */
gssize ulp_process_move (UlpProcess *self, GIOCondition direction, void *bytes, gsize size);

/* Waits briefly until the socket is ready. With a @log, also until something is printed. */
void ulp_process_poll (UlpProcess *self, GIOCondition direction, GString *log);

/* Adds what has come on standard error to @log, which stays bounded and valid. */
void ulp_process_collect (UlpProcess *self, GString *log);
void ulp_log_append (GString *log, const char *text, gssize size);

/* Hangs up, so that the worker ends its compilers and removes its files. A process that does not go
 * is killed. Gives its status, as from wait (). */
int ulp_process_stop (UlpProcess *self, int grace_milliseconds);
void ulp_process_free (UlpProcess *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpProcess, ulp_process_free)
