/* Arrays made from a few words: KIND:SHAPE[:LOW..HIGH][:seed=N]. They take no memory, and have the
 * same bits on every machine. */
#pragma once

#include "array/array.h"

/* Whether @text starts with a generator's name and a colon. */
gboolean ulp_is_generator (const char *text);

/* With no seed in @text, one is made from @name, so that two arguments differ. Where an element
 * has several @components, they are the last axis, which is added unless the shape ends in it.
 * The error gives the cause alone. */
UlpArray *ulp_generate (const char *text, UlpDtype dtype, guint components, const char *name,
                        GError **error);
