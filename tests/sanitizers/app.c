/* Linked into ulpscope and its window in a sanitized build. */
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <unistd.h>

_Noreturn void __wrap_exit (int status);

/* As in any other build, asking for too much memory is an error to report. */
const char *
__asan_default_options (void)
{
  return "allocator_may_return_null=1";
}

/* What libraries allocate while they load is their own. GLib drops its first table of quarks. */
__attribute__ ((used, section (".preinit_array"))) static void (*before_libraries) (void)
    = __lsan_disable;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}

/* --help exits from deep inside, where what the callers hold would pass for leaks. Returning from
 * main () does not come here. */
void
__wrap_exit (int status)
{
  fflush (NULL);
  _exit (status);
}
