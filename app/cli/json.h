/* The values of --json. Each takes a member's name, or NULL inside a list. */
#pragma once

#include "run/members.h"

#include <json-glib/json-glib.h>

void ulp_json_begin_list (JsonBuilder *json, const char *name);
void ulp_json_begin_object (JsonBuilder *json, const char *name);

/* NULL is null. */
void ulp_json_text (JsonBuilder *json, const char *name, const char *text);
void ulp_json_boolean (JsonBuilder *json, const char *name, gboolean value);

/* All 64 bits. */
void ulp_json_count (JsonBuilder *json, const char *name, uint64_t count);
void ulp_json_counts (JsonBuilder *json, const char *name, const uint64_t *counts, int length);

/* NaN and the infinities are strings. */
void ulp_json_real (JsonBuilder *json, const char *name, double value);

/* The members that describe one comparison. */
void ulp_json_stats (JsonBuilder *json, const UlpStats *stats, guint top);

/* An object in a list: one member of two containers. Where it was not measured, the keys that a
 * comparison always has are null. */
void ulp_json_member (JsonBuilder *json, const UlpMember *member, guint top);

/* The counts and the largest distance of several comparisons. */
void ulp_json_totals (JsonBuilder *json, const UlpTotals *totals);

/* "tightest_gate": null if no gate would pass, as a NULL @totals says too. */
void ulp_json_tightest_gate (JsonBuilder *json, const UlpTotals *totals);

/* The same keys for all members together. */
void ulp_json_members_total (JsonBuilder *json, const UlpMembers *total);

/* "answers": the names of a study's results, grouped by their bits. */
void ulp_json_answers (JsonBuilder *json, const UlpStudy *study);

/* The members that describe it. */
void ulp_json_explanation (JsonBuilder *json, const UlpExplanation *self);

void ulp_json_print (JsonBuilder *json);
