/* From CUDA's math_constants.h. */
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_PI_F 3.141592654f
#define CUDART_INF HUGE_VAL
#define CUDART_NAN ((double) NAN)
#define CUDART_PI M_PI

namespace std
{
}
