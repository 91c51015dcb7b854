/* Where a difference is large, the place at which two results first part may be innocent. The
 * culprit is the place whose undoing brings them together again. */
#pragma once

#include "explain/blame.h"

/* Corrects the @blames of the elements whose byte in @large is set. */
void ulp_find_culprits (const UlpReplayer *replayer, const UlpHypothesis *own,
                        const UlpHypothesis *other, const guint8 *large, float *blames);
