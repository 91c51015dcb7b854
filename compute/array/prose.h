/* What must be settled about a text before its numbers are read: its encoding, where its titles
 * end, and what its commas mean. The errors here give the cause alone. */
#pragma once

#include "array/source.h"

/* What stands between numbers, brackets aside. */
#define ULP_PROSE_SEPARATORS " \t\n\v\f,;|\"'`"
#define ULP_PROSE_OPENERS "[({"
#define ULP_PROSE_CLOSERS "])}"

typedef struct
{
  char *text;          /* with plain line ends, blanks and signs, and no comments */
  const char *numbers; /* within it, after the titles */
  char point;          /* the decimal mark */
} UlpProse;

/* @expected is the count of numbers, or 0 if it is not known. It decides whether lines such as
 * "1,5" hold one number or two. */
gboolean ulp_prose_read (UlpProse *self, UlpSource *source, uint64_t expected, GError **error);
void ulp_prose_clear (UlpProse *self);

/* From 1. */
guint ulp_prose_find_line (const UlpProse *self, const char *position);

/* The length of "tensor(", "np.float32(" or their like at @text, or 0. */
size_t ulp_prose_measure_call (const char *text);

/* The word at @text, cut to a length that suits a message. */
char *ulp_prose_dup_word (const char *text, const char *delimiters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (UlpProse, ulp_prose_clear)
