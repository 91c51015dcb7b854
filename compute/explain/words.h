/* Causes and verdicts as a person would say them. Each cause is new, and has no elements yet. */
#pragma once

#include "explain/account.h"

UlpCause *ulp_word_change (const UlpAccount *account, const UlpSite *site, UlpChange change,
                           UlpAspect aspect);

/* @site may be NULL. */
UlpCause *ulp_word_rebuild (const UlpAccount *account, UlpCauseKind kind, const UlpSite *site,
                            const char *words);
UlpCause *ulp_word_bound (const UlpAccount *account, const UlpSite *site, guint ulps);
UlpCause *ulp_word_rerun (const UlpAccount *account);
UlpCause *ulp_word_source (const UlpAccount *a, const UlpAccount *b);
UlpCause *ulp_word_rounding (const UlpAccount *account);

/* How much of a result was reproduced. */
void ulp_say_evidence (GString *text, const UlpAccount *account);

/* "fused multiply-add", translated. */
const char *ulp_cause_kind_get_label (UlpCauseKind kind);

/* "Harmful", translated. */
const char *ulp_verdict_get_label (UlpVerdict verdict);
