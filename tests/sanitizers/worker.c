/* Linked into the worker in a sanitized build. */
#include "worker/child.h"

#include <poll.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <sys/socket.h>

enum
{
  PATIENCE_MILLISECONDS = 800 /* less than ulpscope has with the worker */
};

_Noreturn void __real__exit (int status);
_Noreturn void __wrap__exit (int status);
__typeof__ (ulp_child_end) __real_ulp_child_end, __wrap_ulp_child_end;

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

/* A child is killed at once, so here it gets the time to end by itself. */
int
__wrap_ulp_child_end (UlpChild *child)
{
  shutdown (child->socket, SHUT_WR);
  poll (&(struct pollfd){ child->socket, POLLRDHUP }, 1, PATIENCE_MILLISECONDS);
  return __real_ulp_child_end (child);
}
