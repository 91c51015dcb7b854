#include "device/remote.h"

#include "core/text.h"
#include "device/process.h"

#include <sys/wait.h>

enum
{
  PATIENCE_SECONDS = 60, /* with a launcher that gives no reason to wait longer */
  SILENCE_SECONDS = 5,   /* with a relay, which has nothing slow to do */
  GRACE_MILLISECONDS = 3000,
  POLL_MILLISECONDS = 50,
  QUOTED_CHARACTERS = 300
};

/* As srun, qrsh and bsub put it, and docker or apptainer while they fetch an image. */
#define WAITING_WORDS "queue|waiting|pending|retrying|pulling|downloading|converting"

typedef struct
{
  gboolean is_taken; /* by a client */
  gboolean is_alive; /* its child, as far as we have heard */
  gboolean is_asked, is_answered;
  UlpMessage reply, ending;
  GString *printed;
} Channel;

struct UlpRemote
{
  char *name;
  GStrv command;
  GThread *listener;

  /* The listener's, until it has said that the worker is there */
  UlpProcess *process;
  GString *heard; /* from the launcher, and not yet in `said` */
  char *host;
  guint cores;

  GMutex speaking; /* held while a request is written */
  GMutex lock;     /* for the rest */
  GCond changed;
  gboolean is_connected;
  GString *said; /* by the launcher, lately */
  char *failure; /* once it is set, the connection is over */
  Channel channels[ULP_MAX_CHANNELS];
};

static gboolean
is_reserved (const char *name)
{
  return g_regex_match_simple ("^((gcc|clang|exact)($|-2$)|opencl\\d*$|cuda\\d*$|cuda-emulated$)",
                               name, 0, 0);
}

UlpRemote *
ulp_remote_new (const char *setting, GError **error)
{
  g_autofree char *name = g_strndup (setting, strcspn (setting, "="));
  const char *command = setting + strlen (name);
  g_autoptr (GError) failure = NULL;
  GStrv words;

  if (strlen (command) < 2)
    {
      g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("“%s” is not of the form NAME=COMMAND"),
                   setting);
      return NULL;
    }
  if (!ulp_is_plain_name (name) || is_reserved (name))
    {
      g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                   _ ("A remote cannot be called “%s”. Give it a name of letters, digits, “_” and "
                      "“-” that is no device’s."),
                   name);
      return NULL;
    }
  if (!g_shell_parse_argv (command + 1, NULL, &words, &failure))
    {
      g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                   _ ("Cannot read the command of the remote “%s”: %s"), name, failure->message);
      return NULL;
    }

  UlpRemote *self = g_atomic_rc_box_new0 (UlpRemote);
  self->name = g_steal_pointer (&name);
  self->command = words;
  self->heard = g_string_new (NULL);
  self->said = g_string_new (NULL);
  g_mutex_init (&self->speaking);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  for (guint i = 0; i < ULP_MAX_CHANNELS; i++)
    self->channels[i].printed = g_string_new (NULL);
  return self;
}

/* The first reason stays. */
static void G_GNUC_PRINTF (2, 3) give_up (UlpRemote *self, const char *format, ...)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  va_list arguments;

  va_start (arguments, format);
  if (self->failure == NULL)
    self->failure = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_cond_broadcast (&self->changed);
}

static gboolean
check_alive (const UlpRemote *self, GError **error)
{
  return self->failure == NULL
         || ulp_fail (error, ULP_ERROR_IO,
                      self->is_connected ? _ ("The remote “%s” was lost: %s")
                                         : _ ("The remote “%s” did not start: %s"),
                      self->name, self->failure);
}

/* The end of what the launcher said, on one line. */
static char *
dup_last_words (const UlpRemote *self)
{
  g_autoptr (GRegex) breaks = g_regex_new ("[\\s[:cntrl:]]+", 0, 0, NULL);
  g_autofree char *line = g_regex_replace_literal (breaks, self->said->str, -1, 0, " ", 0, NULL);
  glong excess = g_utf8_strlen (g_strstrip (line), -1) - QUOTED_CHARACTERS;

  return excess > 0 ? g_strconcat ("…", g_utf8_offset_to_pointer (line, excess), NULL)
                    : g_steal_pointer (&line);
}

/* FALSE once the connection is over. */
static gboolean
publish_heard (UlpRemote *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->said->len >= ULP_MAX_LOG_SIZE && self->heard->len > 0)
    g_string_truncate (self->said, 0);
  g_string_append (self->said, self->heard->str);
  g_string_truncate (self->heard, 0);
  return self->failure == NULL;
}

static bool
read_all (void *remote, void *bytes, size_t size)
{
  UlpRemote *self = remote;

  for (size_t done = 0; done < size;)
    {
      gssize moved = ulp_process_move (self->process, G_IO_IN, (char *) bytes + done, size - done);

      if (moved == 0)
        ulp_process_poll (self->process, G_IO_IN, self->heard);
      if (moved < 0 || !publish_heard (self))
        return false;
      done += (size_t) moved;
    }
  return true;
}

typedef struct
{
  UlpRemote *remote;
  const UlpLimit *limit;
} Speaker;

/* Half a request would put all that follow out of step, so failing ends the connection. */
static bool
write_all (void *data, void *bytes, size_t size)
{
  const Speaker *speaker = data;
  UlpRemote *self = speaker->remote;
  UlpLimit limit = { MAX (speaker->limit->seconds, SILENCE_SECONDS), speaker->limit->progress };
  gint64 deadline = ulp_limit_get_deadline (&limit);

  for (size_t done = 0; done < size;)
    {
      gssize moved = ulp_process_move (self->process, G_IO_OUT, (char *) bytes + done, size - done);

      if (moved < 0)
        return false;
      if (moved == 0 && !ulp_limit_check (&limit, deadline, NULL))
        {
          give_up (self, "%s", _ ("it stopped answering"));
          return false;
        }
      if (moved == 0)
        ulp_process_poll (self->process, G_IO_OUT, NULL);
      done += (size_t) moved;
    }
  return true;
}

/* If this fails, the listener will tell why. */
static void
speak (UlpRemote *self, UlpMessage *request, const UlpLimit *limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->speaking);

  ulp_message_send (request, write_all, &(Speaker){ self, limit });
}

/* Reads the first header, past whatever a login script printed. */
static bool
read_after_banner (void *remote, void *bytes, size_t size)
{
  static const uint32_t magic = ULP_PROTOCOL_MAGIC;
  UlpRemote *self = remote;
  g_autoptr (GString) banner = g_string_new (NULL);
  bool is_found = false;

  if (self->cores > 0)
    return read_all (self, bytes, size);
  for (char byte; !is_found && banner->len < ULP_MAX_LOG_SIZE && read_all (self, &byte, 1);)
    {
      g_string_append_c (banner, byte);
      is_found = banner->len >= sizeof magic
                 && memcmp (banner->str + banner->len - sizeof magic, &magic, sizeof magic) == 0;
    }
  if (banner->len >= ULP_MAX_LOG_SIZE)
    give_up (self, "%s", _ ("what it sends is not a worker’s"));
  if (!is_found)
    ulp_log_append (self->heard, banner->str, (gssize) banner->len);
  self->cores = 1;
  memcpy (bytes, &magic, sizeof magic);
  return is_found && read_all (self, (char *) bytes + sizeof magic, size - sizeof magic);
}

gboolean
ulp_check_protocol (UlpMessage *reply, GError **error)
{
  uint64_t version = ulp_message_take_number (reply);

  if (reply->broken || reply->kind != ULP_REPLY_OK)
    return ulp_fail (error, ULP_ERROR_FORMAT, _ ("what it sends is not a worker’s"));
  return version == ULP_PROTOCOL_VERSION
         || ulp_fail (error, ULP_ERROR_UNSUPPORTED,
                      _ ("the worker speaks protocol version %u, not %d. Use the ulpscope-worker "
                         "that came with this ulpscope."),
                      (unsigned) version, ULP_PROTOCOL_VERSION);
}

static gboolean
greet (UlpRemote *self, UlpMessage *message)
{
  g_autoptr (GError) failure = NULL;

  ulp_message_start (message, ULP_REQUEST_HELLO);
  ulp_message_add_number (message, 1);
  speak (self, message, &(UlpLimit){ 0 });
  if (!ulp_message_receive (message, read_after_banner, self))
    return FALSE;
  if (!ulp_check_protocol (message, &failure))
    {
      give_up (self, "%s", failure->message);
      return FALSE;
    }
  self->host = g_utf8_make_valid (ulp_message_take_text (message), -1);

  uint64_t cores = ulp_message_take_number (message);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->cores = (guint) CLAMP (cores, 1, G_MAXUINT16);
  self->is_connected = !message->broken;
  g_string_truncate (self->said, 0);
  g_cond_broadcast (&self->changed);
  return self->is_connected;
}

static void
swap_messages (UlpMessage *a, UlpMessage *b)
{
  UlpMessage held = *a;

  *a = *b;
  *b = held;
}

/* FALSE if no relay would send that. */
static gboolean
deliver (UlpRemote *self, UlpMessage *message)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Channel *channel = &self->channels[message->channel];
  size_t size;

  if (!channel->is_alive)
    return FALSE;
  g_cond_broadcast (&self->changed);
  switch (message->kind)
    {
    case ULP_REPLY_PRINTED:
      {
        const char *bytes = ulp_message_take_bytes (message, &size);

        ulp_log_append (channel->printed, bytes, (gssize) size);
        return !message->broken;
      }
    case ULP_REPLY_ENDED:
      channel->is_alive = FALSE;
      swap_messages (message, &channel->ending);
      return TRUE;
    case ULP_REPLY_OK:
    case ULP_REPLY_ERROR:
    case ULP_REPLY_OVERRUN:
      if (!channel->is_asked || channel->is_answered)
        return FALSE;
      channel->is_answered = TRUE;
      swap_messages (message, &channel->reply);
      return TRUE;
    default:
      return FALSE;
    }
}

/* A launcher that is still queued reads nothing, and is told to end at once. */
static void
stop_launcher (UlpRemote *self)
{
  g_autofree char *words = NULL;
  int status = ulp_process_stop (
      self->process, publish_heard (self) || self->is_connected ? GRACE_MILLISECONDS : 0);

  ulp_process_collect (self->process, self->heard);
  publish_heard (self);
  words = dup_last_words (self);

  g_autofree char *ending = WIFSIGNALED (status)
                                ? g_strdup_printf (_ ("%s was killed (%s)"), self->command[0],
                                                   g_strsignal (WTERMSIG (status)))
                                : g_strdup_printf (_ ("%s exited with status %d"), self->command[0],
                                                   WEXITSTATUS (status));
  give_up (self, *words != '\0' ? "%s: %s" : "%s", ending, words);
}

/* The launcher lives no longer than this thread. */
static gpointer
listen_to_worker (gpointer remote)
{
  UlpRemote *self = remote;
  g_autoptr (GError) failure = NULL;
  UlpMessage message = { 0 };

  self->process = ulp_process_new ((const char *const *) self->command, TRUE, &failure);
  if (self->process == NULL)
    {
      give_up (self, "%s", failure->message);
      return NULL;
    }
  if (greet (self, &message))
    for (char line_feed; !message.broken && read_all (self, &line_feed, 1)
                         && ulp_message_receive (&message, read_all, self);)
      message.broken = line_feed != '\n' || !deliver (self, &message);
  if (message.broken)
    give_up (self, "%s", _ ("what it sends is not a worker’s"));
  ulp_message_clear (&message);
  stop_launcher (self);
  return NULL;
}

static void
wait_for_change (UlpRemote *self)
{
  g_cond_wait_until (&self->changed, &self->lock,
                     g_get_monotonic_time () + POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
}

static double
get_patience (const char *words)
{
  const char *setting = g_getenv ("ULPSCOPE_REMOTE_WAIT");
  double seconds = setting != NULL ? g_ascii_strtod (setting, NULL) : 0;

  if (seconds > 0)
    return seconds;
  return g_regex_match_simple (WAITING_WORDS, words, G_REGEX_CASELESS, 0) ? G_MAXDOUBLE
                                                                          : PATIENCE_SECONDS;
}

/* Progress is reported only when the launcher says something, since ssh may be prompting. */
gboolean
ulp_remote_connect (UlpRemote *self, const UlpProgress *progress, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 start = g_get_monotonic_time ();

  self->listener = g_thread_new ("ulpscope-remote", listen_to_worker, self);
  while (!self->is_connected && self->failure == NULL)
    {
      g_autofree char *words = dup_last_words (self);
      g_autofree char *step = g_strdup_printf (_ ("Waiting for %s: %s"), self->name, words);
      double patience = get_patience (words);

      if (*words != '\0')
        ulp_progress_report (progress, step, 0);
      if (!ulp_progress_check (progress, error))
        return FALSE;
      if ((double) (g_get_monotonic_time () - start) > patience * G_USEC_PER_SEC)
        self->failure
            = g_strdup_printf (_ ("no worker answered within %g s (see ULPSCOPE_REMOTE_WAIT)%s%s"),
                               patience, *words != '\0' ? ": " : "", words);
      wait_for_change (self);
    }
  return check_alive (self, error);
}

guint16
ulp_remote_open (UlpRemote *self, const UlpLimit *limit, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = ulp_limit_get_deadline (limit);

  for (; check_alive (self, error) && ulp_limit_check (limit, deadline, error);
       wait_for_change (self))
    for (guint i = 1; i < ULP_MAX_CHANNELS; i++)
      {
        Channel *channel = &self->channels[i];

        if (!channel->is_taken && !channel->is_alive)
          {
            channel->is_taken = channel->is_alive = TRUE;
            channel->is_asked = channel->is_answered = FALSE;
            g_string_truncate (channel->printed, 0);
            return (guint16) i;
          }
      }
  return 0;
}

gboolean
ulp_remote_exchange (UlpRemote *self, UlpMessage *request, UlpMessage *reply, GString *log,
                     const UlpLimit *limit, GError **error)
{
  Channel *channel = &self->channels[request->channel];

  g_mutex_lock (&self->lock);
  channel->is_asked = TRUE;
  g_mutex_unlock (&self->lock);
  speak (self, request, limit);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = ulp_limit_get_deadline (limit);
  while (!channel->is_answered && channel->is_alive && check_alive (self, error)
         && ulp_limit_check (limit, deadline, error))
    wait_for_change (self);
  ulp_log_append (log, channel->printed->str, -1);
  g_string_truncate (channel->printed, 0);
  if (!channel->is_answered && channel->is_alive)
    return FALSE;
  swap_messages (reply, channel->is_answered ? &channel->reply : &channel->ending);
  channel->is_asked = channel->is_answered = FALSE;
  return TRUE;
}

/* After a request that got no answer, the relay must show that it is still there. Otherwise each of
 * a frozen machine's results would take its own timeout. */
void
ulp_remote_close (UlpRemote *self, guint16 number, const UlpProgress *progress)
{
  Channel *channel = &self->channels[number];
  UlpMessage request = { ULP_REQUEST_END, number };
  UlpLimit limit = { SILENCE_SECONDS, progress };

  speak (self, &request, &limit);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = ulp_limit_get_deadline (&limit);
  while (channel->is_asked && channel->is_alive && self->failure == NULL)
    if (ulp_limit_check (&limit, deadline, NULL))
      wait_for_change (self);
    else
      self->failure = g_strdup (_ ("it stopped answering"));
  channel->is_taken = FALSE;
}

gboolean
ulp_remote_check (UlpRemote *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return check_alive (self, error);
}

void
ulp_remote_hang_up (UlpRemote *self)
{
  give_up (self, "%s", _ ("it was given back"));
}

const char *
ulp_remote_get_name (const UlpRemote *self)
{
  return self->name;
}

const char *
ulp_remote_get_host (const UlpRemote *self)
{
  return self->host;
}

guint
ulp_remote_get_cores (const UlpRemote *self)
{
  return self->cores;
}

UlpRemote *
ulp_remote_ref (UlpRemote *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer remote)
{
  UlpRemote *self = remote;

  ulp_remote_hang_up (self);
  g_clear_pointer (&self->listener, g_thread_join);
  g_clear_pointer (&self->process, ulp_process_free);
  for (guint i = 0; i < ULP_MAX_CHANNELS; i++)
    {
      ulp_message_clear (&self->channels[i].reply);
      ulp_message_clear (&self->channels[i].ending);
      g_string_free (self->channels[i].printed, TRUE);
    }
  g_mutex_clear (&self->speaking);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_string_free (self->heard, TRUE);
  g_string_free (self->said, TRUE);
  g_strfreev (self->command);
  g_free (self->name);
  g_free (self->host);
  g_free (self->failure);
}

void
ulp_remote_unref (UlpRemote *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, finalize);
}
