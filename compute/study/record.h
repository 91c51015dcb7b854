/* For those who add a result to an open study file. Call with the lock held. */
#pragma once

#include "array/h5.h"
#include "study/study.h"

/* The attributes of a result's @group. */
gboolean ulp_result_write_record (hid_t group, const UlpResult *result, GError **error);
