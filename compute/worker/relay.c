#include "worker/relay.h"

#include "worker/child.h"
#include "worker/serve.h"
#include "worker/support.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct
{
  UlpChild child;
  int printed; /* the child's standard output and error; -1 once they are closed */
  size_t printed_size;
} Channel;

typedef struct
{
  int input, output;
  bool is_over;
  UlpMessage message;
  Channel channels[ULP_MAX_CHANNELS];
} Relay;

static void
send_back (Relay *self, uint16_t number)
{
  self->message.channel = number;
  self->is_over |= !ulp_message_send (&self->message, ulp_worker_write, &self->output)
                   || !ulp_worker_write (&self->output, "\n", 1);
}

/* Past the size of a log, what is printed is read and dropped. */
static void
pass_on_printed (Relay *self, uint16_t number)
{
  Channel *channel = &self->channels[number];
  char chunk[ULP_MAX_LOG_SIZE];
  ssize_t got = channel->printed >= 0 ? read (channel->printed, chunk, sizeof chunk) : -1;

  if (got == 0)
    {
      close (channel->printed);
      channel->printed = -1;
    }
  if (got <= 0 || channel->printed_size >= ULP_MAX_LOG_SIZE)
    return;
  channel->printed_size += (size_t) got;
  ulp_message_start (&self->message, ULP_REPLY_PRINTED);
  ulp_message_add_bytes (&self->message, chunk, (size_t) got);
  send_back (self, number);
}

static void
report_end (Relay *self, uint16_t number, int status)
{
  ulp_message_start (&self->message, ULP_REPLY_ENDED);
  ulp_message_add_number (&self->message, (uint64_t) status);
  send_back (self, number);
}

static int
end_child (Channel *channel)
{
  if (channel->printed >= 0)
    close (channel->printed);
  return ulp_child_end (&channel->child);
}

/* Only the relay may hold the connection and the other children's sockets open. */
static _Noreturn void
become_child (Relay *self, int socket, int printed)
{
  for (size_t i = 0; i < ULP_MAX_CHANNELS; i++)
    if (self->channels[i].child.pid != 0)
      close (self->channels[i].child.socket);
  close (self->input);
  close (self->output);
  dup2 (printed, STDOUT_FILENO);
  dup2 (printed, STDERR_FILENO);
  ulp_worker_serve (&self->message, socket, socket);
}

static void
start_child (Relay *self, Channel *channel)
{
  int printed[2];

  if (pipe2 (printed, O_CLOEXEC) != 0 || !ulp_child_start (&channel->child))
    {
      perror ("ulpscope-worker");
      self->is_over = true;
      return;
    }
  if (channel->child.pid == 0)
    become_child (self, channel->child.socket, printed[1]);
  close (printed[1]);
  fcntl (printed[0], F_SETFL, O_NONBLOCK);
  channel->printed = printed[0];
  channel->printed_size = 0;
}

/* A request may cross the news that its child has died. It is dropped. */
static void
take_request (Relay *self)
{
  if (!ulp_message_receive (&self->message, ulp_worker_read, &self->input))
    {
      self->is_over = true;
      return;
    }

  uint16_t number = self->message.channel;
  Channel *channel = &self->channels[number];
  if (channel->child.pid == 0)
    {
      if (self->message.kind == ULP_REQUEST_HELLO)
        start_child (self, channel);
    }
  else if (self->message.kind == ULP_REQUEST_END)
    {
      /* Said first, since a GPU's driver may take seconds to let go. */
      report_end (self, number, SIGKILL);
      end_child (channel);
    }
  else
    ulp_message_send (&self->message, ulp_worker_write, &channel->child.socket);
}

static void
take_reply (Relay *self, uint16_t number)
{
  Channel *channel = &self->channels[number];

  pass_on_printed (self, number);
  if (ulp_message_receive (&self->message, ulp_worker_read, &channel->child.socket))
    send_back (self, number);
  else
    report_end (self, number, end_child (channel));
}

static void
relay_once (Relay *self, int ending)
{
  struct pollfd watched[1 + ULP_MAX_CHANNELS][2]
      = { { { self->input, POLLIN }, { ending, POLLIN } } };

  for (size_t i = 0; i < ULP_MAX_CHANNELS; i++)
    {
      const Channel *channel = &self->channels[i];
      bool is_open = channel->child.pid != 0;

      watched[1 + i][0] = (struct pollfd){ is_open ? channel->child.socket : -1, POLLIN };
      watched[1 + i][1] = (struct pollfd){ is_open ? channel->printed : -1, POLLIN };
    }
  if (poll ((struct pollfd *) watched, 2 * ULP_COUNT (watched), -1) <= 0)
    return;
  for (size_t i = 0; i < ULP_MAX_CHANNELS; i++)
    if (watched[1 + i][0].revents != 0)
      take_reply (self, (uint16_t) i);
    else if (watched[1 + i][1].revents != 0)
      pass_on_printed (self, (uint16_t) i);
  self->is_over |= watched[0][1].revents != 0;
  if (!self->is_over && watched[0][0].revents != 0)
    take_request (self);
}

void
ulp_worker_relay (UlpMessage *hello, int input, int output, int ending)
{
  Relay self = { input, output };

  ulp_worker_answer (hello, &self.message);
  send_back (&self, 0);
  while (!self.is_over)
    relay_once (&self, ending);
  for (size_t i = 0; i < ULP_MAX_CHANNELS; i++)
    if (self.channels[i].child.pid != 0)
      end_child (&self.channels[i]);
  ulp_message_clear (&self.message);
}
