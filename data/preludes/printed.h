/* Keeps the floating arguments of printf calls, in a row of ULP_ROOM for each work-item. With no
 * room, the row gets their count and the size of the widest. */
typedef struct
{
  ULP_SPACE ULP_REAL *ulp_row;
  int ulp_count;
} ulp_log;

static ULP_ON_DEVICE ULP_REAL
ulp_keep (ulp_log *ulp_logged, int ulp_from_end, ULP_REAL ulp_number, int ulp_size)
{
#if ULP_ROOM == 0
  ulp_logged->ulp_row[0] = ulp_logged->ulp_count;
  if (ulp_size > ulp_logged->ulp_row[1])
    ulp_logged->ulp_row[1] = ulp_size;
#else
  if (ulp_logged->ulp_count - ulp_from_end < ULP_ROOM)
    ulp_logged->ulp_row[ulp_logged->ulp_count - ulp_from_end] = ulp_number;
#endif
  return ulp_number;
}

#define ULP_ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define ULP_PRINTED ULP_SPACE ULP_REAL *ulp_given_printed
#define ULP_START_LOG                                                                              \
  ulp_log ulp_own_log = { ulp_given_printed + (ULP_ITEM) * (ULP_ROOM > 0 ? ULP_ROOM : 2), 0 };     \
  ulp_log *ulp_logged = &ulp_own_log

#define ULP_KEEP_1(at, x) ulp_keep (ulp_logged, at, x, sizeof x)
#define ULP_KEEP_2(at, v) (ULP_KEEP_1 (at, v.x), ULP_KEEP_1 (at - 1, v.y), v)
#define ULP_KEEP_3(at, v) (ULP_KEEP_1 (at - 2, v.z), ULP_KEEP_2 (at, v))
#define ULP_KEEP_4(at, v) (ULP_KEEP_1 (at - 3, v.w), ULP_KEEP_3 (at, v))
