#include "device/transfer.h"

#include "core/room.h"

enum
{
  READ_SIZE = 1 << 20,
  MOST_REPEATS = 128 /* so that a reply comes soon */
};

/* A slab waits in the request while those after it are the same, as zeros and poison are. */
typedef struct
{
  UlpClient *client;
  uint64_t buffer, offset;
  const void *waiting;
  uint64_t size, times;
} Upload;

static gboolean
send_waiting (Upload *self, GError **error)
{
  if (self->times == 0)
    return TRUE;
  ulp_message_add_number (&self->client->request, self->times);
  self->offset += self->size * self->times;
  self->times = 0;
  return ulp_client_send (self->client, error)
         && (ulp_client_can_send (self->client) || ulp_client_wait (self->client, error));
}

static gboolean
upload_slab (const UlpBox *slab, const void *elements, size_t size, gpointer data, GError **error)
{
  Upload *self = data;

  if (self->times == 0 || self->times == MOST_REPEATS || size != self->size
      || memcmp (elements, self->waiting, size) != 0)
    {
      if (!send_waiting (self, error))
        return FALSE;

      UlpMessage *request = ulp_client_begin (self->client, ULP_REQUEST_WRITE);
      ulp_message_add_number (request, self->buffer);
      ulp_message_add_number (request, self->offset);
      self->waiting = memcpy (ulp_message_add_room (request, size), elements, size);
      self->size = size;
    }
  self->times++;
  return TRUE;
}

gboolean
ulp_upload (UlpClient *client, guint buffer, UlpArray *array, GError **error)
{
  Upload self = { client, buffer };
  gboolean done
      = ulp_array_foreach_slab (array, upload_slab, &self, error) && send_waiting (&self, error);

  while (done && client->unanswered > 0)
    done = ulp_client_wait (client, error);
  return done;
}

static gboolean
ask_for_piece (UlpClient *client, guint buffer, uint64_t offset, uint64_t end, GError **error)
{
  UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_READ);

  ulp_message_add_number (request, buffer);
  ulp_message_add_number (request, offset);
  ulp_message_add_number (request, MIN (READ_SIZE, end - offset));
  return ulp_client_send (client, error);
}

gboolean
ulp_download_pieces (UlpClient *client, guint buffer, uint64_t size, UlpReceiveFunc func,
                     gpointer data, GError **error)
{
  UlpChore chore = ulp_chore_start (_ ("Copying"));

  for (uint64_t offset = 0, asked = 0; offset < size; offset += READ_SIZE)
    {
      size_t wanted = MIN (READ_SIZE, size - offset), got;

      for (; asked < size && ulp_client_can_send (client); asked += READ_SIZE)
        if (!ask_for_piece (client, buffer, asked, size, error))
          return FALSE;
      if (!ulp_chore_advance (&chore, offset, size, error) || !ulp_client_wait (client, error))
        return FALSE;

      const void *piece = ulp_message_take_bytes (&client->reply, &got);
      client->reply.broken |= got != wanted;
      if (!ulp_client_check_reply (client, error) || !func (offset, piece, got, data, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
keep_piece (uint64_t offset, const guint8 *piece, size_t size, gpointer elements, GError **error)
{
  memcpy ((guint8 *) elements + offset, piece, size);
  return TRUE;
}

UlpArray *
ulp_download (UlpClient *client, guint buffer, const UlpArray *like, GError **error)
{
  g_autofree void *elements = ulp_array_allocate (like->dtype, ulp_array_count (like), error);

  if (elements == NULL)
    return NULL;
  ulp_memory_expect_filling (elements, ulp_array_size (like));
  return ulp_download_pieces (client, buffer, ulp_array_size (like), keep_piece, elements, error)
             ? ulp_array_new_take (like->dtype, &like->shape, g_steal_pointer (&elements))
             : NULL;
}
