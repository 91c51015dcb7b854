#include "device/client.h"

#include "config.h"
#include "core/resource.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/socket.h>
#include <unistd.h>

enum
{
  MAX_LOG_SIZE = 64 << 10,
  POLL_MILLISECONDS = 50,
  GRACE_MILLISECONDS = 1000
};

static char *
find_worker (void)
{
  const char *chosen = g_getenv ("ULPSCOPE_WORKER");

  return chosen != NULL ? g_strdup (chosen)
                        : ulp_find_beside_program (ULP_WORKER_NAME, "bin/" ULP_WORKER_NAME);
}

static void
append_to_log (UlpClient *self, const char *text, gssize size)
{
  g_autofree char *valid = self->log->len < MAX_LOG_SIZE ? g_utf8_make_valid (text, size) : NULL;

  if (valid != NULL)
    g_string_append (self->log, valid);
}

/* TRUE if there may be more. */
static gboolean
collect_printed (UlpClient *self)
{
  char chunk[1 << 14];
  ssize_t got = self->printed >= 0 ? read (self->printed, chunk, sizeof chunk) : -1;

  if (got == 0)
    {
      close (self->printed);
      self->printed = -1;
    }
  if (got > 0)
    append_to_log (self, chunk, got);
  return got > 0 && self->log->len < MAX_LOG_SIZE;
}

static gboolean
wait_for_socket (UlpClient *self, gushort events)
{
  GPollFD watched[] = { { self->socket, events, 0 }, { self->printed, G_IO_IN, 0 } };

  g_poll (watched, G_N_ELEMENTS (watched), POLL_MILLISECONDS);
  if (watched[1].revents != 0)
    collect_printed (self);
  return ulp_limit_check (&self->limit, self->deadline, &self->failure);
}

static bool
transfer (UlpClient *self, gushort direction, char *bytes, size_t size)
{
  while (size > 0)
    {
      ssize_t moved = direction == G_IO_IN
                          ? recv (self->socket, bytes, size, MSG_DONTWAIT)
                          : send (self->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);

      if (moved > 0)
        {
          bytes += moved;
          size -= (size_t) moved;
        }
      else if (moved == 0 || (errno != EAGAIN && errno != EINTR)
               || !wait_for_socket (self, direction))
        return false;
    }
  return true;
}

static bool
read_all (void *client, void *bytes, size_t size)
{
  return transfer (client, G_IO_IN, bytes, size);
}

static bool
write_all (void *client, void *bytes, size_t size)
{
  return transfer (client, G_IO_OUT, bytes, size);
}

/* Hanging up lets the worker remove its files and end its compiler. One that does not go is killed.
 */
static void
stop_worker (UlpClient *self)
{
  GPollFD gone = { self->socket, G_IO_HUP, 0 };

  shutdown (self->socket, SHUT_WR);
  if (g_poll (&gone, 1, GRACE_MILLISECONDS) <= 0)
    g_subprocess_force_exit (self->process);
  g_subprocess_wait (self->process, NULL, NULL);
}

static gboolean
explain_silence (UlpClient *self, GError **error)
{
  stop_worker (self);
  if (self->failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->failure));
      return FALSE;
    }
  if (!ulp_client_check_reply (self, error))
    return FALSE;
  if (g_subprocess_get_if_signaled (self->process))
    return ulp_fail (error, ULP_ERROR_KERNEL, _ ("crashed: %s"),
                     g_strsignal (g_subprocess_get_term_sig (self->process)));
  return ulp_fail (error, ULP_ERROR_KERNEL, _ ("the worker exited with status %d"),
                   g_subprocess_get_exit_status (self->process));
}

UlpMessage *
ulp_client_begin (UlpClient *self, UlpMessageKind kind)
{
  ulp_message_start (&self->request, kind);
  return &self->request;
}

gboolean
ulp_client_call (UlpClient *self, GError **error)
{
  self->deadline = ulp_limit_get_deadline (&self->limit);

  gboolean answered = ulp_limit_check (&self->limit, self->deadline, &self->failure)
                      && ulp_message_send (&self->request, write_all, self)
                      && ulp_message_receive (&self->reply, read_all, self);
  if (answered && self->reply.kind == ULP_REPLY_ERROR)
    {
      g_autofree char *message = g_utf8_make_valid (ulp_message_take_text (&self->reply), -1);

      append_to_log (self, ulp_message_take_text (&self->reply), -1);
      return ulp_fail (error, ULP_ERROR_KERNEL, "%s", message);
    }
  while (collect_printed (self))
    continue;
  return answered || explain_silence (self, error);
}

gboolean
ulp_client_check_reply (const UlpClient *self, GError **error)
{
  return !self->reply.broken
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("the worker’s reply makes no sense"));
}

static gboolean
spawn_worker (UlpClient *self, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *worker = find_worker ();
  int sockets[2], printed[2];

  /* A socket, unlike a pipe, can be written with no SIGPIPE when the worker has died. */
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return ulp_fail_errno (error);
  self->socket = sockets[0];
  g_subprocess_launcher_take_stdin_fd (launcher, sockets[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (sockets[1], F_DUPFD_CLOEXEC, 3));
  if (!g_unix_open_pipe (printed, FD_CLOEXEC, error))
    return FALSE;
  self->printed = printed[0];
  g_unix_set_fd_nonblocking (self->printed, TRUE, NULL);
  g_subprocess_launcher_take_stderr_fd (launcher, printed[1]);
  self->process = g_subprocess_launcher_spawn (launcher, error, worker, NULL);
  return self->process != NULL;
}

static gboolean
greet (UlpClient *self, GError **error)
{
  ulp_client_begin (self, ULP_REQUEST_HELLO);
  if (!ulp_client_call (self, error))
    return FALSE;

  uint64_t version = ulp_message_take_number (&self->reply);
  self->host = g_utf8_make_valid (ulp_message_take_text (&self->reply), -1);
  return version == ULP_PROTOCOL_VERSION
         || ulp_fail (error, ULP_ERROR_UNSUPPORTED,
                      _ ("the worker speaks protocol version %u, not %d"), (unsigned) version,
                      ULP_PROTOCOL_VERSION);
}

UlpClient *
ulp_client_new (const UlpLimit *limit, GError **error)
{
  g_autoptr (UlpClient) self = g_new0 (UlpClient, 1);

  self->log = g_string_new (NULL);
  self->socket = self->printed = -1;
  self->limit = *limit;
  return spawn_worker (self, error) && greet (self, error) ? g_steal_pointer (&self) : NULL;
}

void
ulp_client_free (UlpClient *self)
{
  if (self->process != NULL)
    stop_worker (self);
  g_clear_object (&self->process);
  if (self->socket >= 0)
    close (self->socket);
  if (self->printed >= 0)
    close (self->printed);
  ulp_message_clear (&self->request);
  ulp_message_clear (&self->reply);
  g_string_free (self->log, TRUE);
  g_free (self->host);
  g_free (self);
}
