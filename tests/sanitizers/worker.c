/* Linked into the worker in a sanitized build. */
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

_Noreturn void __real__exit (int status);
_Noreturn void __wrap__exit (int status);

/* Tests crash kernels on purpose, and look for the signal. */
const char *
__asan_default_options (void)
{
  return "allocator_may_return_null=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0";
}

/* The worker skips the exit handlers, among which is the search for leaks. */
void
__wrap__exit (int status)
{
  __lsan_do_recoverable_leak_check ();
  __real__exit (status);
}
