#include "case/case.h"

#include "core/error.h"
#include "core/resource.h"

#define CASE_SUFFIX ".case"
#define BUILT_IN_FOLDER ULP_RESOURCE_ROOT "/cases"

enum
{
  MAX_TEXT_SIZE = 16 << 20
};

static void
free_value (gpointer data)
{
  UlpValue *value = data;

  g_free (value->name);
  g_free (value->group);
  g_free (value->description);
  g_free (value->initial);
  g_strfreev (value->choices);
  g_free (value);
}

static void
clear_case (gpointer data)
{
  UlpCase *self = data;

  g_free (self->name);
  g_free (self->title);
  g_free (self->story);
  g_free (self->path);
  g_object_unref (self->folder);
  g_key_file_unref (self->keys);
  g_ptr_array_unref (self->values);
}

UlpCase *
ulp_case_ref (UlpCase *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
ulp_case_unref (UlpCase *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_case);
}

GStrv
ulp_split_list (const char *text)
{
  GStrv items = g_strsplit (text, ",", -1);
  guint count = g_strv_length (items);

  for (guint i = 0; i < count; i++)
    g_strstrip (items[i]);
  if (count > 0 && *items[count - 1] == '\0')
    g_clear_pointer (&items[count - 1], g_free);
  return items;
}

char *
ulp_case_dup_text (const UlpCase *self, const char *group, const char *key)
{
  char *text = g_key_file_get_value (self->keys, group, key, NULL);

  return text != NULL ? g_strstrip (text) : NULL;
}

GStrv
ulp_case_dup_list (const UlpCase *self, const char *group, const char *key)
{
  g_autofree char *text = ulp_case_dup_text (self, group, key);

  return ulp_split_list (text != NULL ? text : "");
}

static char *
dup_translated (const UlpCase *self, const char *group, const char *key)
{
  char *text = g_key_file_get_locale_string (self->keys, group, key, NULL, NULL);

  return text != NULL ? text : g_strdup ("");
}

const UlpValue *
ulp_case_find_value (const UlpCase *self, const char *name)
{
  for (guint i = 0; i < self->values->len; i++)
    {
      const UlpValue *value = self->values->pdata[i];

      if (g_str_equal (value->name, name))
        return value;
    }
  return NULL;
}

/* Gives UTF-8 from UTF-8 or marked UTF-16, as editors save them. */
static char *
decode_text (const char *bytes, gsize size, GError **error)
{
  char *text = NULL;

  if (g_str_has_prefix (bytes, "\xff\xfe") || g_str_has_prefix (bytes, "\xfe\xff"))
    text = g_convert (bytes, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  else if (strlen (bytes) == size)
    text = g_utf8_make_valid (bytes + (g_str_has_prefix (bytes, "\xef\xbb\xbf") ? 3 : 0), -1);
  if (text == NULL)
    g_set_error_literal (error, ULP_ERROR, ULP_ERROR_FORMAT, _ ("it is not a text file"));
  else if (strchr (text, '\n') == NULL)
    g_strdelimit (text, "\r", '\n');
  return text;
}

static char *
read_text (GFile *file, GError **error)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, "standard::type,standard::size",
                                                  G_FILE_QUERY_INFO_NONE, NULL, error);
  g_autofree char *bytes = NULL;
  gsize size;

  if (info == NULL)
    return NULL;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR
      || g_file_info_get_size (info) > MAX_TEXT_SIZE)
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_FORMAT,
                           _ ("it is not a text file of up to 16 MiB"));
      return NULL;
    }
  return g_file_load_contents (file, NULL, &bytes, &size, NULL, error)
             ? decode_text (bytes, size, error)
             : NULL;
}

char *
ulp_case_read_source (const UlpCase *self, const char *name, GError **error)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (self->folder, name);
  char *text = read_text (file, error);

  if (text == NULL)
    ulp_prefix_path (error, _ ("Cannot read “%s”: "), name);
  return text;
}

/* A misspelt key would otherwise be ignored, and the case would silently run as something else. */
static gboolean
check_keys (const UlpCase *self, const char *group, const char *allowed, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (self->keys, group, NULL, NULL);
  g_auto (GStrv) known = ulp_split_list (allowed);

  for (GStrv key = keys; *key != NULL; key++)
    {
      (*key)[strcspn (*key, "[")] = '\0';
      if (!g_strv_contains ((const char *const *) known, *key))
        return ulp_fail (error, ULP_ERROR_FORMAT,
                         _ ("[%s] has the unknown key “%s”. The keys are: %s"), group, *key,
                         allowed);
    }
  return TRUE;
}

static UlpValueKind
read_kind (const UlpCase *self, const char *group)
{
  g_autofree char *type = ulp_case_dup_text (self, group, "Type");

  if (g_key_file_has_key (self->keys, group, "Choices", NULL))
    return ULP_VALUE_CHOICE;
  if (g_key_file_has_key (self->keys, group, "Shape", NULL)
      || g_key_file_has_key (self->keys, group, "Ranks", NULL))
    return ULP_VALUE_ARRAY;
  if (g_strcmp0 (type, "lengths") == 0)
    return ULP_VALUE_LENGTHS;
  return g_strcmp0 (type, "bool") == 0 ? ULP_VALUE_BOOLEAN : ULP_VALUE_NUMBER;
}

static gboolean
read_value (UlpCase *self, const char *group, gboolean is_parameter, GError **error)
{
  const char *name = strchr (group, ' ') + 1;

  if (!ulp_is_plain_name (name) || ulp_case_find_value (self, name) != NULL)
    return ulp_fail (error, ULP_ERROR_FORMAT,
                     _ ("[%s] needs a name of its own, made of letters, digits and “_”"), group);

  UlpValue *value = g_new (UlpValue, 1);
  *value = (UlpValue){
    .name = g_strdup (name),
    .group = g_strdup (group),
    .is_parameter = is_parameter,
    .kind = read_kind (self, group),
    .description = dup_translated (self, group, "Description"),
    .initial = ulp_case_dup_text (self, group, is_parameter ? "Default" : "Value"),
    .choices = ulp_case_dup_list (self, group, "Choices"),
  };
  g_ptr_array_add (self->values, value);
  return check_keys (self, group,
                     is_parameter
                         ? "Description, Type, Default, Choices, Shape, Ranks, Access, Setup, Macro"
                         : "Description, Type, Value, Shape, Access, Setup, Macro",
                     error);
}

static gboolean
read_group (UlpCase *self, const char *group, GError **error)
{
  if (g_str_equal (group, ULP_CASE_GROUP))
    return check_keys (self, group, "Title, Story, Source, Kernel, Arguments, Grid, Block", error);
  if (g_str_has_prefix (group, "Setup "))
    return check_keys (self, group, "Source, Kernel, Arguments, Grid, Block", error);
  if (g_str_has_prefix (group, "Parameter ") || g_str_has_prefix (group, "Argument "))
    return read_value (self, group, *group == 'P', error);
  return ulp_fail (error, ULP_ERROR_FORMAT,
                   _ ("[%s] is none of [Case], [Parameter NAME], [Argument NAME] and [Setup NAME]"),
                   group);
}

static gboolean
read_keys (UlpCase *self, GFile *file, GError **error)
{
  g_autofree char *text = read_text (file, error);

  if (text == NULL
      || !g_key_file_load_from_data (self->keys, text, strlen (text), G_KEY_FILE_NONE, error))
    return FALSE;
  if (!g_key_file_has_group (self->keys, ULP_CASE_GROUP))
    return ulp_fail (error, ULP_ERROR_FORMAT, _ ("it has no [Case] group"));

  g_auto (GStrv) groups = g_key_file_get_groups (self->keys, NULL);
  for (GStrv group = groups; *group != NULL; group++)
    if (!read_group (self, *group, error))
      return FALSE;
  self->title = dup_translated (self, ULP_CASE_GROUP, "Title");
  self->story = dup_translated (self, ULP_CASE_GROUP, "Story");
  return TRUE;
}

static UlpCase *
load_case (GFile *file, const char *path, GError **error)
{
  g_autoptr (UlpCase) self = g_atomic_rc_box_new0 (UlpCase);
  g_autofree char *base = g_file_get_basename (file);

  if (ulp_has_ending (base, CASE_SUFFIX))
    base[strlen (base) - strlen (CASE_SUFFIX)] = '\0';
  self->name = g_utf8_make_valid (base, -1);
  self->path = g_strdup (path);
  self->folder = g_file_get_parent (file);
  self->keys = g_key_file_new ();
  self->values = g_ptr_array_new_with_free_func (free_value);
  if (!read_keys (self, file, error))
    {
      ulp_prefix_path (error, _ ("Cannot read the case “%s”: "), path != NULL ? path : self->name);
      return NULL;
    }
  return g_steal_pointer (&self);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(UlpCase *const *) a)->name, (*(UlpCase *const *) b)->name);
}

GPtrArray *
ulp_case_list_built_in (void)
{
  GPtrArray *cases = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_case_unref);
  g_auto (GStrv) names
      = g_resources_enumerate_children (BUILT_IN_FOLDER, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr (GFile) folder = g_file_new_for_uri ("resource://" BUILT_IN_FOLDER);

  for (GStrv name = names; *name != NULL; name++)
    if (g_str_has_suffix (*name, CASE_SUFFIX))
      {
        g_autoptr (GFile) file = g_file_get_child (folder, *name);
        g_autoptr (GError) error = NULL;

        g_ptr_array_add (cases, load_case (file, NULL, &error));
        g_assert_no_error (error);
      }
  g_ptr_array_sort (cases, compare_names);
  return cases;
}

UlpCase *
ulp_case_open (const char *name_or_path, GError **error)
{
  g_autoptr (GPtrArray) cases = ulp_case_list_built_in ();
  g_autoptr (GString) names = g_string_new (NULL);

  if (ulp_has_ending (name_or_path, CASE_SUFFIX))
    {
      g_autoptr (GFile) file = g_file_new_for_path (name_or_path);

      return load_case (file, name_or_path, error);
    }
  for (guint i = 0; i < cases->len; i++)
    {
      UlpCase *candidate = cases->pdata[i];

      if (g_str_equal (candidate->name, name_or_path))
        return ulp_case_ref (candidate);
      ulp_list_append (names, candidate->name);
    }
  g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
               _ ("There is no case “%s”. Give a .case file, or one of: %s"), name_or_path,
               names->str);
  return NULL;
}
