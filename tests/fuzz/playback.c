#include "playback.h"

#include "device/process.h"
#include "worker/protocol.h"

enum
{
  PATIENCE_MICROSECONDS = 5000
};

typedef struct
{
  UlpProcess process;
  gsize cursor;
  int replies;
  int requests; /* atomic */
} Playback;

__typeof__ (ulp_process_new) __wrap_ulp_process_new;
__typeof__ (ulp_process_move) __wrap_ulp_process_move;
__typeof__ (ulp_process_stop) __wrap_ulp_process_stop;

static const guint8 *script;
static gsize script_size;

void
playback_set (const guint8 *bytes, gsize size)
{
  script = bytes;
  script_size = size;
}

UlpProcess *
__wrap_ulp_process_new (const char *const *argv, gboolean is_launcher, GError **error)
{
  Playback *self = g_new (Playback, 1);

  *self = (Playback){ { .socket = -1, .printed = -1 } };
  return &self->process;
}

static gboolean
starts_message (const void *bytes, gsize size)
{
  return size >= sizeof (UlpHeader) && memcmp (bytes, "ULPW", 4) == 0;
}

/* A remote's listener reads at all times, and would meet each reply before its request. */
static void
wait_for_request (Playback *self)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE_MICROSECONDS;

  while (g_atomic_int_get (&self->requests) <= self->replies && g_get_monotonic_time () < deadline)
    g_thread_yield ();
  self->replies = MIN (self->replies + 1, g_atomic_int_get (&self->requests));
}

gssize
__wrap_ulp_process_move (UlpProcess *process, GIOCondition direction, void *bytes, gsize size)
{
  Playback *self = (Playback *) process;

  if (direction == G_IO_OUT)
    {
      g_atomic_int_add (&self->requests, starts_message (bytes, size));
      return (gssize) size;
    }

  gsize left = script_size - self->cursor;
  if (left == 0)
    return -1;
  if (starts_message (script + self->cursor, left))
    wait_for_request (self);
  size = MIN (size, left);
  memcpy (bytes, script + self->cursor, size);
  self->cursor += size;
  return (gssize) size;
}

int
__wrap_ulp_process_stop (UlpProcess *process, int grace_milliseconds)
{
  return 0;
}
