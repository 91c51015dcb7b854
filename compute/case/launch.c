#include "case/launch.h"

#include "core/error.h"

enum
{
  USUAL_BLOCK = 256,
  MAX_BLOCK = 1024,
  MAX_BLOCK_DEPTH = 64
};

const char *const ulp_access_names[] = { "value", "read", "write", "update", NULL };

static void
free_argument (gpointer data)
{
  UlpArgument *argument = data;

  g_free (argument->name);
  ulp_array_unref (argument->value);
  g_free (argument);
}

UlpLaunch *
ulp_launch_new (void)
{
  UlpLaunch *self = g_atomic_rc_box_new0 (UlpLaunch);

  self->arguments = g_ptr_array_new_with_free_func (free_argument);
  self->outputs = g_ptr_array_new ();
  return self;
}

UlpLaunch *
ulp_launch_ref (UlpLaunch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_launch (gpointer data)
{
  UlpLaunch *self = data;

  g_free (self->case_name);
  g_free (self->source_name);
  g_free (self->source);
  g_free (self->kernel);
  g_strfreev (self->defines);
  g_ptr_array_unref (self->outputs);
  g_ptr_array_unref (self->arguments);
}

void
ulp_launch_unref (UlpLaunch *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_launch);
}

void
ulp_launch_add_argument (UlpLaunch *self, const char *name, UlpAccess access, UlpArray *value)
{
  UlpArgument *argument = g_new (UlpArgument, 1);

  *argument = (UlpArgument){ g_strdup (name), access, ulp_array_ref (value) };
  g_ptr_array_add (self->arguments, argument);
  if (access >= ULP_ACCESS_WRITE)
    g_ptr_array_add (self->outputs, argument);
}

gboolean
ulp_launch_find_output (const UlpLaunch *self, const char *name, guint *output, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (*output = 0; *output < self->outputs->len; ++*output)
    {
      if (name == NULL || g_str_equal (name, ulp_launch_get_output (self, *output)->name))
        return TRUE;
      ulp_list_append (names, ulp_launch_get_output (self, *output)->name);
    }
  return ulp_fail (error, ULP_ERROR_USAGE, _ ("There is no output “%s”. The outputs are: %s"), name,
                   names->str);
}

void
ulp_launch_choose_block (UlpLaunch *self)
{
  uint64_t room = USUAL_BLOCK;

  for (int axis = 0; axis < 3; axis++)
    {
      uint64_t length = axis == 2 ? MIN (room, MAX_BLOCK_DEPTH) : room;

      while (self->grid[axis] % length != 0)
        length--;
      self->block[axis] = length;
      room /= length;
    }
}

gboolean
ulp_launch_check (const UlpLaunch *self, GError **error)
{
  UlpShape grid = { 3, { self->grid[0], self->grid[1], self->grid[2] } };

  if (strchr (self->source_name, '/') != NULL
      || (!g_str_has_suffix (self->source_name, ".cl")
          && !g_str_has_suffix (self->source_name, ".cu")))
    return ulp_fail (error, ULP_ERROR_FORMAT,
                     _ ("the source “%s” is not the name of a .cl or .cu file"), self->source_name);
  if (self->outputs->len == 0)
    return ulp_fail (error, ULP_ERROR_FORMAT, _ ("the kernel “%s” has no output"), self->kernel);
  for (int axis = 0; axis < 3; axis++)
    {
      if (self->grid[axis] == 0 || self->grid[axis] > G_MAXINT32)
        return ulp_fail (error, ULP_ERROR_USAGE,
                         _ ("each side of the grid must have from 1 to 2^31 - 1 work-items"));
      if (self->block[axis] == 0 || self->grid[axis] % self->block[axis] != 0)
        return ulp_fail (error, ULP_ERROR_USAGE, _ ("the block does not divide the grid"));
    }
  if (!ulp_shape_check (&grid, error))
    return FALSE;
  if (self->block[0] * self->block[1] * self->block[2] > MAX_BLOCK)
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("a block has at most %d work-items"), MAX_BLOCK);
  return TRUE;
}

UlpDialect
ulp_launch_get_dialect (const UlpLaunch *self)
{
  return g_str_has_suffix (self->source_name, ".cu") ? ULP_DIALECT_CUDA : ULP_DIALECT_OPENCL;
}

GString *
ulp_launch_compose (const UlpLaunch *self, const char *prelude)
{
  GString *text = g_string_new (NULL);
  g_autofree char *name = g_strdelimit (g_strdup (self->source_name), "\"\\\n\r", '_');

  g_string_append_printf (text, "#line 1 \"<prelude>\"\n%s\n", prelude);
  for (GStrv define = self->defines; define != NULL && *define != NULL; define++)
    {
      int length = (int) strcspn (*define, "=");

      g_string_append_printf (text, "#define %.*s %s\n", length, *define,
                              (*define)[length] != '\0' ? *define + length + 1 : "1");
    }
  g_string_append_printf (text, "#line 1 \"%s\"\n%s\n", name, self->source);
  return text;
}
