/* Linked into ulpscope-window in a sanitized build.
 *
 * GTK has small leaks of its own, and the quick unwinder cannot see through GLib whose a block is.
 * So the compiler marks the window's functions, and once the main loop runs, a block counts only if
 * one of them was running in its thread when it was allocated. */
#include <gio/gio.h>
#include <glib-unix.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>
#include <unistd.h>

void __cyg_profile_func_enter (void *function, void *caller);
void __cyg_profile_func_exit (void *function, void *caller);
int __real_g_application_run (GApplication *application, int argc, char **argv);
int __wrap_g_application_run (GApplication *application, int argc, char **argv);

static _Thread_local int depth;

void
__cyg_profile_func_enter (void *function, void *caller)
{
  depth++;
}

void
__cyg_profile_func_exit (void *function, void *caller)
{
  depth--;
}

static void
judge_block (const volatile void *block, size_t size)
{
  if (depth == 0)
    __lsan_ignore_object ((const void *) block);
}

static void
forget_block (const volatile void *block)
{
}

static gboolean
check_and_exit (gpointer unused)
{
  __lsan_do_recoverable_leak_check ();
  _exit (0);
}

int
__wrap_g_application_run (GApplication *application, int argc, char **argv)
{
  /* Tests end a window with this signal, whatever dialog it shows. */
  g_unix_signal_add (SIGUSR2, check_and_exit, NULL);

  /* GIO 2.74 leaks its MIME tables if it reads them before it has settled on their folders. */
  g_content_type_get_mime_dirs ();

  int callers = depth;
  depth = 0;
  __sanitizer_install_malloc_and_free_hooks (judge_block, forget_block);

  int status = __real_g_application_run (application, argc, argv);
  depth = callers;
  return status;
}
