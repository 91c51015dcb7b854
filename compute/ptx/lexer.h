/* Cuts PTX into tokens. */
#pragma once

#include <glib.h>

typedef enum
{
  ULP_TOKEN_END,
  ULP_TOKEN_WORD, /* a name, a directive or an opcode, with its dots: %tid.x, .reg, add.rn.f32 */
  ULP_TOKEN_NUMBER,
  ULP_TOKEN_STRING, /* without its quotes */
  ULP_TOKEN_SIGN,   /* one character of punctuation */
} UlpTokenKind;

typedef struct
{
  UlpTokenKind kind;
  guint line;
  const char *text;
} UlpToken;

/* Any text gives tokens, and the last is ULP_TOKEN_END. Their texts live in @strings. */
GArray *ulp_ptx_tokenize (const char *text, GStringChunk *strings);
