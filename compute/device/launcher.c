#include "device/launcher.h"

#include "core/diagnostic.h"
#include "device/client.h"
#include "device/translate.h"

#include <inttypes.h>

enum
{
  READ_SIZE = 1 << 20
};

static char *
compile (UlpClient *client, const UlpDevice *device, const UlpLaunch *launch, UlpResult *result,
         GError **error)
{
  g_autoptr (GPtrArray) flags = ulp_split_flags (result->flags, error);
  g_autoptr (GString) source
      = flags != NULL ? device->kind->compose (device, launch, flags, error) : NULL;
  g_autoptr (GError) failure = NULL;

  if (source == NULL)
    return NULL;

  gboolean is_wrapped = !ulp_device_is_home_of (device, ulp_launch_get_dialect (launch));
  g_autofree char *kernel = g_strconcat (is_wrapped ? ULP_ENTRY_PREFIX : "", launch->kernel, NULL);
  UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_COMPILE);
  ulp_message_add_number (request, device->kind->backend);
  ulp_message_add_text (request, device->target);
  ulp_message_add_text (request, source->str);
  ulp_message_add_text (request, kernel);
  for (guint i = 0; i < flags->len; i++)
    ulp_message_add_text (request, flags->pdata[i]);
  if (!ulp_client_call (client, &failure))
    {
      if (!g_error_matches (failure, ULP_ERROR, ULP_ERROR_KERNEL))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return NULL;
        }

      g_autofree char *diagnostic = ulp_describe_first_error (client->log->str);
      result->did_not_compile = diagnostic != NULL;
      g_set_error (error, ULP_ERROR, ULP_ERROR_KERNEL, _ ("did not compile: %s"),
                   diagnostic != NULL ? diagnostic : failure->message);
      return NULL;
    }
  g_string_append (client->log, ulp_message_take_text (&client->reply));

  const char *ptx = ulp_message_take_text (&client->reply);
  return ulp_client_check_reply (client, error) ? g_strdup (ptx) : NULL;
}

typedef struct
{
  UlpClient *client;
  uint64_t buffer, offset;
} Upload;

static gboolean
upload_slab (const UlpBox *slab, const void *elements, size_t size, gpointer data, GError **error)
{
  Upload *upload = data;
  UlpMessage *request = ulp_client_begin (upload->client, ULP_REQUEST_WRITE);

  ulp_message_add_number (request, upload->buffer);
  ulp_message_add_number (request, upload->offset);
  ulp_message_add_bytes (request, elements, size);
  upload->offset += size;
  return ulp_client_call (upload->client, error);
}

static gboolean
upload (UlpClient *client, guint buffer, UlpArray *array, GError **error)
{
  return ulp_array_foreach_slab (array, upload_slab, &(Upload){ client, buffer, 0 }, error);
}

static gboolean
set_buffers (UlpClient *client, const UlpLaunch *launch, GError **error)
{
  for (guint i = 0; i < launch->arguments->len; i++)
    {
      const UlpArgument *argument = ulp_launch_get_argument (launch, i);

      if (argument->access < ULP_ACCESS_READ)
        continue;

      UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_ALLOCATE);
      ulp_message_add_number (request, i);
      ulp_message_add_number (request, ulp_array_size (argument->value));
      if (!ulp_client_call (client, error) || !upload (client, i, argument->value, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
reset_outputs (UlpClient *client, const UlpLaunch *launch, GError **error)
{
  for (guint i = 0; i < launch->arguments->len; i++)
    {
      const UlpArgument *argument = ulp_launch_get_argument (launch, i);
      g_autoptr (UlpArray) poison
          = ulp_array_new_filled (argument->value->dtype, &argument->value->shape, ULP_POISON);

      if (argument->access >= ULP_ACCESS_WRITE
          && !upload (client, i, argument->access == ULP_ACCESS_WRITE ? poison : argument->value,
                      error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
explain_overrun (UlpClient *client, const UlpLaunch *launch, GError **error)
{
  uint64_t buffer = ulp_message_take_number (&client->reply);
  int64_t offset = (int64_t) ulp_message_take_number (&client->reply);

  client->reply.broken |= buffer >= launch->arguments->len;
  if (!ulp_client_check_reply (client, error))
    return FALSE;

  const UlpArgument *argument = ulp_launch_get_argument (launch, (guint) buffer);
  int64_t size = ulp_dtypes[argument->value->dtype].size;
  return ulp_fail (
      error, ULP_ERROR_KERNEL, _ ("wrote out of bounds: element %s of “%s”, which has %s"),
      ulp_text_printf ("%" PRId64, offset / size - (offset % size < 0)).text, argument->name,
      ulp_text_printf ("%" PRIu64, ulp_array_count (argument->value)).text);
}

static gboolean
add_argument (UlpMessage *request, const UlpArgument *argument, guint i, GError **error)
{
  uint64_t size = ulp_array_size (argument->value);
  gboolean is_local = argument->access == ULP_ACCESS_LOCAL;

  if (argument->access != ULP_ACCESS_VALUE)
    {
      ulp_message_add_number (request, is_local ? ULP_LOCAL_MEMORY : i);
      ulp_message_add_bytes (request, &size, is_local ? sizeof size : 0);
      return TRUE;
    }

  UlpBox whole = ulp_box_whole (&argument->value->shape);
  ulp_message_add_number (request, ULP_NO_BUFFER);
  return ulp_array_read (argument->value, &whole, ulp_message_add_room (request, size), error);
}

static gboolean
launch_once (UlpClient *client, const UlpLaunch *launch, double *seconds, GError **error)
{
  UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_LAUNCH);

  for (int side = 0; side < 6; side++)
    ulp_message_add_number (request, side < 3 ? launch->grid[side] : launch->block[side - 3]);
  ulp_message_add_number (request, launch->shared_bytes);
  for (guint i = 0; i < launch->arguments->len; i++)
    if (!add_argument (request, ulp_launch_get_argument (launch, i), i, error))
      return FALSE;
  if (!ulp_client_call (client, error))
    return FALSE;
  if (client->reply.kind == ULP_REPLY_OVERRUN)
    return explain_overrun (client, launch, error);
  *seconds = (double) ulp_message_take_number (&client->reply) * 1e-9;
  return ulp_client_check_reply (client, error);
}

static guint8 *
download (UlpClient *client, const UlpLaunch *launch, const UlpArgument *output, GError **error)
{
  g_autofree guint8 *elements
      = ulp_array_allocate (output->value->dtype, ulp_array_count (output->value), error);
  uint64_t total = ulp_array_size (output->value);
  guint buffer = 0;

  g_ptr_array_find (launch->arguments, output, &buffer);
  for (uint64_t offset = 0; elements != NULL && offset < total; offset += READ_SIZE)
    {
      UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_READ);
      size_t wanted = MIN (READ_SIZE, total - offset), size;

      ulp_message_add_number (request, buffer);
      ulp_message_add_number (request, offset);
      ulp_message_add_number (request, wanted);
      if (!ulp_client_call (client, error))
        return NULL;

      const void *bytes = ulp_message_take_bytes (&client->reply, &size);
      client->reply.broken |= size != wanted;
      if (!ulp_client_check_reply (client, error))
        return NULL;
      memcpy (elements + offset, bytes, size);
    }
  return g_steal_pointer (&elements);
}

static gboolean
download_outputs (UlpClient *client, const UlpLaunch *launch, GPtrArray *outputs, GError **error)
{
  for (guint i = 0; i < launch->outputs->len; i++)
    {
      const UlpArgument *output = ulp_launch_get_output (launch, i);
      guint8 *elements = download (client, launch, output, error);

      if (elements == NULL)
        return FALSE;
      g_ptr_array_add (outputs,
                       ulp_array_new_take (output->value->dtype, &output->value->shape, elements));
    }
  return TRUE;
}

/* Counts the poisoned elements of @second, and gives them and any padding the values that they have
 * in @first. */
static uint64_t
restore_unwritten (const UlpArgument *output, const guint8 *first, guint8 *second, uint64_t *meant)
{
  guint size = ulp_dtypes[output->value->dtype].size;
  uint64_t poison = ULP_POISON & ulp_dtype_mask (output->value->dtype), unwritten = 0;

  *meant = ulp_array_count (output->value);
  for (uint64_t i = 0, count = *meant; i < count; i++)
    if (ulp_argument_pads (output, i))
      {
        memcpy (second + i * size, first + i * size, size);
        --*meant;
      }
    else if (output->access == ULP_ACCESS_WRITE && ulp_bits_at (second, size, i) == poison
             && ulp_bits_at (first, size, i) != poison)
      {
        memcpy (second + i * size, first + i * size, size);
        unwritten++;
      }
  return unwritten;
}

static gboolean
note_unwritten (UlpResult *result, const UlpArgument *output, const guint8 *first, guint8 *second,
                GError **error)
{
  uint64_t count, unwritten = restore_unwritten (output, first, second, &count);

  if (unwritten == count)
    return ulp_fail (error, ULP_ERROR_KERNEL, _ ("never wrote its output “%s”"), output->name);
  if (unwritten > 0)
    {
      g_free (result->message);
      result->message = g_strdup_printf (_ ("never wrote %s of the %s elements of “%s”"),
                                         ulp_text_count (unwritten).text,
                                         ulp_text_count (count).text, output->name);
    }
  return TRUE;
}

static gboolean
examine_second_launch (UlpClient *client, const UlpLaunch *launch, UlpResult *result,
                       GPtrArray *again, GError **error)
{
  gboolean stable = TRUE;

  for (guint i = 0; i < launch->outputs->len; i++)
    {
      const UlpArgument *output = ulp_launch_get_output (launch, i);
      g_autoptr (GBytes) first = ulp_array_load (result->outputs->pdata[i], NULL);
      g_autofree guint8 *second = download (client, launch, output, error);

      if (second == NULL
          || !note_unwritten (result, output, g_bytes_get_data (first, NULL), second, error))
        return FALSE;
      stable = stable
               && memcmp (g_bytes_get_data (first, NULL), second, g_bytes_get_size (first)) == 0;
      g_ptr_array_add (again, ulp_array_new_take (output->value->dtype, &output->value->shape,
                                                  g_steal_pointer (&second)));
    }
  if (stable)
    g_ptr_array_set_size (again, 0);
  return TRUE;
}

/* The time kept is the second launch's, since some drivers finish compiling during the first. */
static gboolean
launch_twice (UlpClient *client, const UlpLaunch *launch, UlpResult *result, GPtrArray *again,
              GError **error)
{
  if (!set_buffers (client, launch, error) || !launch_once (client, launch, &result->seconds, error)
      || !download_outputs (client, launch, result->outputs, error)
      || !reset_outputs (client, launch, error))
    return FALSE;

  gsize printed_once = client->log->len;
  if (!launch_once (client, launch, &result->seconds, error))
    return FALSE;
  g_string_truncate (client->log, printed_once);
  return examine_second_launch (client, launch, result, again, error);
}

static void
keep_log (const UlpClient *client, UlpResult *result)
{
  ulp_set_string (&result->host, client->host);
  g_free (result->log);
  result->log = g_utf8_make_valid (client->log->str, -1);
}

gboolean
ulp_device_run_in_worker (const UlpDevice *self, const UlpLaunch *launch, const UlpLimit *limit,
                          UlpResult *result, GPtrArray *again, GError **error)
{
  g_autoptr (UlpClient) client = ulp_client_new (self->remote, limit, error);

  if (client == NULL)
    return FALSE;

  g_autofree char *compiled = compile (client, self, launch, result, error);
  gboolean done = compiled != NULL && launch_twice (client, launch, result, again, error);
  keep_log (client, result);
  return done;
}

char *
ulp_device_compile_to_ptx (const UlpDevice *self, const UlpLaunch *launch, const UlpLimit *limit,
                           UlpResult *result, GError **error)
{
  g_autoptr (UlpClient) client = ulp_client_new (self->remote, limit, error);

  if (client == NULL)
    return NULL;

  char *ptx = compile (client, self, launch, result, error);
  keep_log (client, result);
  return ptx;
}
