/* The values of --json. Each takes a member's name, or NULL inside a list. */
#pragma once

#include "ulp/extent.h"

#include <json-glib/json-glib.h>

void ulp_json_begin_list (JsonBuilder *json, const char *name);
void ulp_json_begin_object (JsonBuilder *json, const char *name);

/* NULL is null. */
void ulp_json_text (JsonBuilder *json, const char *name, const char *text);
void ulp_json_boolean (JsonBuilder *json, const char *name, gboolean value);

/* All 64 bits. */
void ulp_json_count (JsonBuilder *json, const char *name, uint64_t count);
void ulp_json_integer (JsonBuilder *json, const char *name, int64_t value);
void ulp_json_counts (JsonBuilder *json, const char *name, const uint64_t *counts, int length);

/* NaN and the infinities are strings. */
void ulp_json_real (JsonBuilder *json, const char *name, double value);

/* A list of [first, last]. */
void ulp_json_extent (JsonBuilder *json, const char *name, const UlpExtent *extent);

void ulp_json_print (JsonBuilder *json);
