/* Gives each differing element of a pair to one cause, or to none. */
#pragma once

#include "explain/account.h"

typedef struct
{
  const UlpShape *shape;
  uint64_t count, open;
  guint8 *is_large;  /* for each element: it differs in half its bits */
  guint8 *is_open;   /* for each element: it differs, and has no cause yet */
  guint16 *map;      /* as an explanation's */
  GPtrArray *causes; /* UlpCause */
} UlpLedger;

gboolean ulp_ledger_init (UlpLedger *self, const UlpPair *pair, const UlpAccount *a,
                          const UlpAccount *b, GError **error);
void ulp_ledger_clear (UlpLedger *self);

/* Takes @cause, and gives its value in the map. Causes that read the same are one. */
guint16 ulp_ledger_add (UlpLedger *self, UlpCause *cause);
void ulp_ledger_enter (UlpLedger *self, uint64_t element, guint16 cause);

/* Enters the open elements that both accounts reproduce. */
void ulp_ledger_enter_accounts (UlpLedger *self, UlpAccount *a, UlpAccount *b);

/* Moves the counts, the map and the causes that have elements into @explanation. */
void ulp_ledger_close (UlpLedger *self, UlpExplanation *explanation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (UlpLedger, ulp_ledger_clear)
