#include "ulp/bins.h"

#include <glib/gi18n.h>
#include <math.h>

const double ulp_bin_limits[ULP_BIN_LAST_FINITE + 1] = { 0, 1, 2, 4, 16, 256, 65536, INFINITY };

static UlpText
short_count (double count)
{
  return count >= 1024 ? ulp_text_printf ("%.0fk", count / 1024) : ulp_text_printf ("%.0f", count);
}

UlpText
ulp_bin_label (int bin, gboolean fractional)
{
  if (bin == ULP_BIN_SAME)
    return ulp_text_printf ("%s", fractional ? _ ("correctly rounded") : _ ("identical"));
  if (bin == ULP_BIN_MISMATCH)
    return ulp_text_printf ("NaN, ∞");
  if (bin == ULP_BIN_LAST_FINITE)
    return ulp_text_printf ("> %s", short_count (ulp_bin_limits[bin - 1]).text);

  double first = ulp_bin_limits[bin - 1] + 1, last = ulp_bin_limits[bin];
  if (fractional)
    return ulp_text_printf ("≤ %s", short_count (last).text);
  return first == last
             ? short_count (last)
             : ulp_text_printf ("%s–%s", short_count (first).text, short_count (last).text);
}

UlpText
ulp_bin_short_label (int bin)
{
  if (bin < ULP_BIN_LAST_FINITE)
    return short_count (ulp_bin_limits[bin]);
  /* Translators: under a histogram's last bar, with room for about four letters. */
  return ulp_text_printf ("%s", bin == ULP_BIN_MISMATCH ? "NaN" : _ ("more"));
}
