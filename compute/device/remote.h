/* Another machine's worker, behind a launcher such as ssh or srun. The launcher is started once,
 * and each client has a channel of its own through it. Any thread may call these. */
#pragma once

#include "core/limit.h"
#include "worker/protocol.h"

/* Shared by reference. The last one hangs up. */
typedef struct UlpRemote UlpRemote;

/* Reads NAME=COMMAND, and starts nothing yet. */
UlpRemote *ulp_remote_new (const char *setting, GError **error);
UlpRemote *ulp_remote_ref (UlpRemote *self);
void ulp_remote_unref (UlpRemote *self); /* accepts NULL */

const char *ulp_remote_get_name (const UlpRemote *self);
const char *ulp_remote_get_host (const UlpRemote *self);
guint ulp_remote_get_cores (const UlpRemote *self);

/* Starts the launcher, and waits until the worker answers: a minute, or without end if the launcher
 * says that it is in a queue. Errors, here and below, name the remote. */
gboolean ulp_remote_connect (UlpRemote *self, const UlpProgress *progress, GError **error);

/* FALSE once the connection is over. */
gboolean ulp_remote_check (UlpRemote *self, GError **error);

/* Gives the machine back. Its devices fail from here on. */
void ulp_remote_hang_up (UlpRemote *self);

/* Takes a channel; 0 on failure. Its first request must be a hello. */
guint16 ulp_remote_open (UlpRemote *self, const UlpLimit *limit, GError **error);

/* Sends @request on its channel and waits for @reply, adding what is printed to @log. If the
 * channel's child dies instead, @reply is ULP_REPLY_ENDED. */
gboolean ulp_remote_exchange (UlpRemote *self, UlpMessage *request, UlpMessage *reply, GString *log,
                              const UlpLimit *limit, GError **error);

/* Ends the child of the channel of that @number. */
void ulp_remote_close (UlpRemote *self, guint16 number, const UlpProgress *progress);

/* Takes the version from the reply to a hello, and fails unless it is ours. */
gboolean ulp_check_protocol (UlpMessage *reply, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpRemote, ulp_remote_unref)
