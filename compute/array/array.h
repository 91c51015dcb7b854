/* A typed n-dimensional array that is read in boxes, wherever it is stored. Immutable, shared by
 * reference, and safe to read from several threads. */
#pragma once

#include "array/dtype.h"
#include "array/shape.h"

typedef struct UlpArray UlpArray;

/* Fills @elements with a box that is not empty, in C order and this machine's byte order. */
typedef gboolean (*UlpReadFunc) (UlpArray *self, const UlpBox *box, void *elements, GError **error);

/* One way of storing arrays. */
typedef struct
{
  UlpReadFunc read;
  GDestroyNotify free_storage;
} UlpArrayOps;

/* How the elements lie in their storage, and so which boxes are cheap to read. */
typedef enum
{
  ULP_ORDER_C,
  ULP_ORDER_FORTRAN,
  ULP_ORDER_CHUNKS /* that are decoded whole */
} UlpOrder;

struct UlpArray
{
  UlpDtype dtype;
  UlpShape shape;
  const UlpArrayOps *ops;
  gpointer storage;
  UlpOrder order;
  UlpShape chunk;     /* no longer than the array */
  UlpArray *unpacked; /* atomic; see unpack.h */
};

/* Takes @storage. */
UlpArray *ulp_array_new (UlpDtype dtype, const UlpShape *shape, const UlpArrayOps *ops,
                         gpointer storage);

/* Takes @elements, which came from g_malloc (). */
UlpArray *ulp_array_new_take (UlpDtype dtype, const UlpShape *shape, void *elements);

/* The same @bits everywhere, in no memory. With a NULL @shape, a scalar. */
UlpArray *ulp_array_new_filled (UlpDtype dtype, const UlpShape *shape, uint64_t bits);

UlpArray *ulp_array_ref (UlpArray *self);

/* Accepts NULL. */
void ulp_array_unref (UlpArray *self);

uint64_t ulp_array_count (const UlpArray *self);
uint64_t ulp_array_size (const UlpArray *self); /* in bytes */

gboolean ulp_array_read (UlpArray *self, const UlpBox *box, void *elements, GError **error);
gboolean ulp_array_read_element (UlpArray *self, uint64_t position, uint64_t *bits, GError **error);

/* Zeroed memory for @count elements, or an error that says how much was needed. */
void *ulp_array_allocate (UlpDtype dtype, uint64_t count, GError **error);

/* All the elements, in new memory. */
void *ulp_array_dup_elements (UlpArray *self, GError **error);

gboolean ulp_array_is_in_memory (const UlpArray *self);

/* All the elements, copied only if they are not in memory yet. */
GBytes *ulp_array_load (UlpArray *self, GError **error);

/* Calls @func with each slab in turn. This and the next follow the thread's progress. */
typedef gboolean (*UlpSlabFunc) (const UlpBox *slab, const void *elements, size_t size,
                                 gpointer data, GError **error);
gboolean ulp_array_foreach_slab (UlpArray *self, UlpSlabFunc func, gpointer data, GError **error);

/* Sets *@same to whether both have one type, one shape and the same bits. */
gboolean ulp_array_compare_bits (UlpArray *self, UlpArray *other, gboolean *same, GError **error);

/* For storage in C order: calls @func with each run of neighbouring elements of @box. */
typedef gboolean (*UlpRunFunc) (gpointer storage, uint64_t offset, size_t size, void *into,
                                GError **error);
gboolean ulp_read_runs (const UlpShape *shape, guint element_size, const UlpBox *box,
                        UlpRunFunc func, gpointer storage, void *elements, GError **error);

/* For storage in tiles: calls @func with the part of @box in each. */
gboolean ulp_array_read_in_tiles (UlpArray *self, const UlpBox *box, const UlpShape *tile,
                                  UlpReadFunc func, void *elements, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpArray, ulp_array_unref)

/* A list that owns its arrays. */
GPtrArray *ulp_array_list_new (void);
