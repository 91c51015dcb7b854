/* Balls of doubles. Each operation encloses its result for all values in its operands, and keeps a
 * radius of 0 if it lost nothing. All assume rounding to nearest, subnormals, and no fast-math.
 *
 * A radius that is not finite means "unknown". A midpoint that is not finite, with radius 0, is
 * that infinity or NaN; the arithmetic here gives unknown for those, and for overflow.
 *
 * Radii are computed to nearest too. With u = 2^-53, each of at most 7 roundings keeps 1 - u of
 * them, and (1 - u)^7 GROWTH > 1. What underflow may take is less than TINY. The code has no
 * branches, so that it vectorises. */
#pragma once

#include "array/dtype.h"

#include <math.h>

#define ULP_BALL_GROWTH (1 + 0x1p-49)
#define ULP_BALL_TINY 0x1p-1000

/* Above this, the remainder that fma () gives of a product, a quotient or a root is exact. */
#define ULP_BALL_SAFE 0x1p-900

#define ULP_BALL_INLINE static inline __attribute__ ((always_inline))

typedef struct
{
  double mid, rad;
} UlpBall;

ULP_BALL_INLINE int
ulp_ball_is_known (UlpBall x)
{
  return x.rad < INFINITY;
}

ULP_BALL_INLINE int
ulp_ball_is_zero (UlpBall x)
{
  return fabs (x.mid) + x.rad == 0;
}

ULP_BALL_INLINE UlpBall
ulp_ball_negate (UlpBall x)
{
  return (UlpBall){ -x.mid, x.rad };
}

/* A radius so much larger that mid ± reach, rounded, still encloses the ball. */
ULP_BALL_INLINE double
ulp_ball_get_reach (UlpBall x)
{
  double reach = (x.rad + fabs (x.mid) * 0x1p-52) * ULP_BALL_GROWTH;

  return x.rad == 0 ? 0 : reach;
}

/* Two-sum makes mid + lost equal x.mid + y.mid exactly. Subnormal sums are exact. */
ULP_BALL_INLINE UlpBall
ulp_ball_add (UlpBall x, UlpBall y)
{
  double mid = x.mid + y.mid, from_y = mid - x.mid;
  double lost = (x.mid - (mid - from_y)) + (y.mid - from_y);

  return (UlpBall){ mid, (x.rad + y.rad + fabs (lost)) * ULP_BALL_GROWTH };
}

ULP_BALL_INLINE UlpBall
ulp_ball_multiply (UlpBall x, UlpBall y)
{
  double mid = x.mid * y.mid, lost = fma (x.mid, y.mid, -mid);
  double x_size = fabs (x.mid) + x.rad, y_size = fabs (y.mid) + y.rad;
  int may_underflow
      = (x_size != 0) & (y_size != 0) & ((x.rad + y.rad != 0) | (fabs (mid) < ULP_BALL_SAFE));
  double spread = fma (x_size, y.rad, fma (fabs (y.mid), x.rad, fabs (lost)));

  return (UlpBall){ mid, fma (spread, ULP_BALL_GROWTH, may_underflow ? ULP_BALL_TINY : 0) };
}

/* |X / Y - mid| = |X - mid Y| / |Y|. */
ULP_BALL_INLINE UlpBall
ulp_ball_divide (UlpBall x, UlpBall y)
{
  double mid = x.mid / y.mid, lost = fabs (fma (-mid, y.mid, x.mid)), least = fabs (y.mid) - y.rad;
  int may_underflow
      = (ulp_ball_is_zero (x) ^ 1) & ((x.rad + y.rad + lost != 0) | (fabs (x.mid) < ULP_BALL_SAFE));
  double slack = may_underflow ? ULP_BALL_TINY : 0;
  double rad = (fma (fabs (mid), y.rad, x.rad + lost) + slack) / least * ULP_BALL_GROWTH + slack;

  return (UlpBall){ mid, least > 0 ? rad : NAN };
}

/* |√X - mid| = |X - mid²| / (√X + mid), which is at most |X - mid²| / mid. */
ULP_BALL_INLINE UlpBall
ulp_ball_sqrt (UlpBall x)
{
  double mid = sqrt (x.mid), gap = x.rad + fabs (fma (-mid, mid, x.mid));
  double rad = gap / mid * ULP_BALL_GROWTH + (gap != 0 ? ULP_BALL_TINY : 0);

  rad = (x.mid >= x.rad) & (x.mid >= ULP_BALL_SAFE) ? rad : NAN;
  return (UlpBall){ mid, ulp_ball_is_zero (x) ? 0 : rad };
}

/* A clear winner keeps its own radius, and so its exactness. Of two zeros, +0 wins. */
ULP_BALL_INLINE UlpBall
ulp_ball_max (UlpBall x, UlpBall y)
{
  double lead = x.mid - y.mid, margin = (x.rad + y.rad) * ULP_BALL_GROWTH;
  double both = ulp_double_from_bits (ulp_double_to_bits (x.mid) & ulp_double_to_bits (y.mid));
  double mid = lead > 0 ? x.mid : y.mid, rad = lead > 0 ? x.rad : y.rad;

  return (UlpBall){ lead == 0 ? both : mid, (fabs (lead) > margin ? rad : margin) + (lead - lead) };
}

ULP_BALL_INLINE UlpBall
ulp_ball_min (UlpBall x, UlpBall y)
{
  return ulp_ball_negate (ulp_ball_max (ulp_ball_negate (x), ulp_ball_negate (y)));
}
