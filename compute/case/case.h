/* A case file: a kernel, and the values that it is launched with. docs/cases.md has the format. */
#pragma once

#include "case/launch.h"

#include <gio/gio.h>

#define ULP_CASE_GROUP "Case"

typedef enum
{
  ULP_VALUE_NUMBER,
  ULP_VALUE_BOOLEAN,
  ULP_VALUE_LENGTHS, /* a list of whole numbers, for shapes */
  ULP_VALUE_CHOICE,
  ULP_VALUE_ARRAY,
} UlpValueKind;

/* A [Parameter], which the user may set, or an [Argument], which follows from the others. */
typedef struct
{
  char *name;
  char *group; /* in the key file */
  gboolean is_parameter;
  UlpValueKind kind;
  char *description; /* translated; may be empty */
  char *initial;     /* the text of its default; NULL if it is computed or zero */
  GStrv choices;
} UlpValue;

/* Immutable and shared by reference. */
typedef struct
{
  char *name;
  char *title, *story; /* translated; may be empty */
  char *path;          /* NULL for a built-in case */
  GFile *folder;
  GKeyFile *keys;
  GPtrArray *values; /* UlpValue, in the file's order */
} UlpCase;

/* A built-in case by its name, or a case file by its path. A wrong name lists the right ones. */
UlpCase *ulp_case_open (const char *name_or_path, GError **error);

/* UlpCase, by name. */
GPtrArray *ulp_case_list_built_in (void);

UlpCase *ulp_case_ref (UlpCase *self);
void ulp_case_unref (UlpCase *self); /* accepts NULL */

/* NULL if there is none. */
const UlpValue *ulp_case_find_value (const UlpCase *self, const char *name);

/* The items of a comma list, without their spaces. Empty if the key is missing. */
GStrv ulp_case_dup_list (const UlpCase *self, const char *group, const char *key);

/* NULL if the key is missing. */
char *ulp_case_dup_text (const UlpCase *self, const char *group, const char *key);

/* The text of a file beside the case. */
char *ulp_case_read_source (const UlpCase *self, const char *name, GError **error);

/* Splits at commas, and strips the items. A last comma is allowed. */
GStrv ulp_split_list (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpCase, ulp_case_unref)
