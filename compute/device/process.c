#include "device/process.h"

#include "worker/protocol.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum
{
  POLL_MILLISECONDS = 50,
  GRACE_MILLISECONDS = 1000,
  SOCKET_BYTES = 1 << 20
};

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

UlpProcess *
ulp_process_new (const char *const *argv, gboolean is_launcher, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (UlpProcess) self = g_new (UlpProcess, 1);
  int sockets[2], printed[2];

  *self = (UlpProcess){ NULL, -1, -1 };

  /* A socket, unlike a pipe, can be written with no SIGPIPE when the worker has died. */
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_IO, g_strerror (errno));
      return NULL;
    }
  for (int end = 0; end < 2; end++)
    setsockopt (sockets[end], SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_BYTES }, sizeof (int));
  self->socket = sockets[0];
  g_subprocess_launcher_take_stdin_fd (launcher, sockets[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (sockets[1], F_DUPFD_CLOEXEC, 3));
  if (!g_unix_open_pipe (printed, FD_CLOEXEC, error))
    return NULL;
  self->printed = printed[0];
  g_unix_set_fd_nonblocking (self->printed, TRUE, NULL);
  g_subprocess_launcher_take_stderr_fd (launcher, printed[1]);
  if (is_launcher)
    g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  self->process = g_subprocess_launcher_spawnv (launcher, argv, error);
  return self->process != NULL ? g_steal_pointer (&self) : NULL;
}

gssize
ulp_process_move (UlpProcess *self, GIOCondition direction, void *bytes, gsize size)
{
  gssize moved = direction == G_IO_IN
                     ? recv (self->socket, bytes, size, MSG_DONTWAIT)
                     : send (self->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);

  return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

void
ulp_log_append (GString *log, const char *text, gssize size)
{
  g_autofree char *valid = log->len < ULP_MAX_LOG_SIZE ? g_utf8_make_valid (text, size) : NULL;

  if (valid != NULL)
    g_string_append (log, valid);
}

void
ulp_process_collect (UlpProcess *self, GString *log)
{
  char chunk[ULP_MAX_LOG_SIZE];
  gssize got = self->printed >= 0 ? read (self->printed, chunk, sizeof chunk) : -1;

  if (got == 0)
    {
      close (self->printed);
      self->printed = -1;
    }
  if (got > 0)
    ulp_log_append (log, chunk, got);
}

void
ulp_process_poll (UlpProcess *self, GIOCondition direction, GString *log)
{
  GPollFD watched[] = { { self->socket, (gushort) direction, 0 },
                        { log != NULL ? self->printed : -1, G_IO_IN, 0 } };

  g_poll (watched, G_N_ELEMENTS (watched), POLL_MILLISECONDS);
  if (log != NULL && watched[1].revents != 0)
    ulp_process_collect (self, log);
}

static void
ended_cb (GObject *process, GAsyncResult *result, gpointer ended)
{
  *(gboolean *) ended = TRUE;
}

static gboolean
terminate_cb (gpointer process)
{
  g_subprocess_send_signal (process, SIGTERM);
  return G_SOURCE_REMOVE;
}

static gboolean
kill_cb (gpointer process)
{
  g_subprocess_force_exit (process);
  return G_SOURCE_REMOVE;
}

int
ulp_process_stop (UlpProcess *self, int grace_milliseconds)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) first = g_timeout_source_new ((guint) grace_milliseconds);
  g_autoptr (GSource) last = g_timeout_source_new ((guint) grace_milliseconds + GRACE_MILLISECONDS);
  gboolean ended = FALSE;

  shutdown (self->socket, SHUT_RDWR);
  g_source_set_callback (first, terminate_cb, self->process, NULL);
  g_source_set_callback (last, kill_cb, self->process, NULL);
  g_source_attach (first, context);
  g_source_attach (last, context);
  g_main_context_push_thread_default (context);
  g_subprocess_wait_async (self->process, NULL, ended_cb, &ended);
  while (!ended)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return g_subprocess_get_status (self->process);
}

void
ulp_process_free (UlpProcess *self)
{
  if (self->process != NULL)
    ulp_process_stop (self, GRACE_MILLISECONDS);
  g_clear_object (&self->process);
  if (self->socket >= 0)
    close (self->socket);
  if (self->printed >= 0)
    close (self->printed);
  g_free (self);
}
