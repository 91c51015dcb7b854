#include "worker/protocol.h"

#include <stdlib.h>
#include <string.h>

void
ulp_message_start (UlpMessage *self, UlpMessageKind kind)
{
  self->kind = kind;
  self->size = self->cursor = 0;
  self->broken = false;
}

void
ulp_message_clear (UlpMessage *self)
{
  free (self->data);
  *self = (UlpMessage){ 0 };
}

static unsigned char *
extend (UlpMessage *self, size_t size)
{
  if (self->data == NULL || self->size + size > self->capacity)
    {
      self->capacity = 2 * self->capacity + size + 256;
      self->data = realloc (self->data, self->capacity);
      if (self->data == NULL)
        abort ();
    }
  self->size += size;
  return self->data + self->size - size;
}

void
ulp_message_add_number (UlpMessage *self, uint64_t number)
{
  memcpy (extend (self, sizeof number), &number, sizeof number);
}

void *
ulp_message_add_room (UlpMessage *self, size_t size)
{
  ulp_message_add_number (self, size);

  unsigned char *room = extend (self, size + 1);
  room[size] = '\0';
  return room;
}

void
ulp_message_add_bytes (UlpMessage *self, const void *bytes, size_t size)
{
  memcpy (ulp_message_add_room (self, size), bytes, size);
}

void
ulp_message_add_text (UlpMessage *self, const char *text)
{
  ulp_message_add_bytes (self, text, strlen (text));
}

bool
ulp_message_has_more (const UlpMessage *self)
{
  return !self->broken && self->cursor < self->size;
}

uint64_t
ulp_message_take_number (UlpMessage *self)
{
  uint64_t number = 0;

  self->broken |= self->size - self->cursor < sizeof number;
  if (!self->broken)
    {
      memcpy (&number, self->data + self->cursor, sizeof number);
      self->cursor += sizeof number;
    }
  return number;
}

const void *
ulp_message_take_bytes (UlpMessage *self, size_t *size)
{
  *size = ulp_message_take_number (self);
  if (self->broken || *size >= self->size - self->cursor
      || self->data[self->cursor + *size] != '\0')
    {
      self->broken = true;
      *size = 0;
      return "";
    }
  self->cursor += *size + 1;
  return self->data + self->cursor - *size - 1;
}

const char *
ulp_message_take_text (UlpMessage *self)
{
  size_t size;

  return ulp_message_take_bytes (self, &size);
}

bool
ulp_message_send (UlpMessage *self, UlpTransferFunc write_all, void *channel)
{
  UlpHeader header = { ULP_PROTOCOL_MAGIC, (uint16_t) self->kind, self->channel, self->size };

  return write_all (channel, &header, sizeof header) && write_all (channel, self->data, self->size);
}

bool
ulp_message_receive (UlpMessage *self, UlpTransferFunc read_all, void *channel)
{
  UlpHeader header;

  ulp_message_start (self, ULP_REPLY_ERROR);
  if (!read_all (channel, &header, sizeof header))
    return false;
  self->kind = header.kind;
  self->channel = header.channel;
  self->broken = header.magic != ULP_PROTOCOL_MAGIC || header.size > ULP_MAX_MESSAGE_SIZE
                 || header.channel >= ULP_MAX_CHANNELS;
  return !self->broken && read_all (channel, extend (self, header.size), header.size);
}
