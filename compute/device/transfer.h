/* Moves arrays into a worker's buffers, and out of them. */
#pragma once

#include "array/array.h"
#include "device/client.h"

gboolean ulp_upload (UlpClient *client, guint buffer, UlpArray *array, GError **error);

/* A new array, of the type and shape of @like. */
UlpArray *ulp_download (UlpClient *client, guint buffer, const UlpArray *like, GError **error);

/* Calls @func with each piece of the buffer's @size bytes in turn. Pieces hold whole elements. */
typedef gboolean (*UlpReceiveFunc) (uint64_t offset, const guint8 *piece, size_t size,
                                    gpointer data, GError **error);
gboolean ulp_download_pieces (UlpClient *client, guint buffer, uint64_t size, UlpReceiveFunc func,
                              gpointer data, GError **error);
