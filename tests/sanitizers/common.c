/* Linked into ulpscope and its worker in a sanitized build. */
#include <sanitizer/lsan_interface.h>

/* Only what these libraries allocate by themselves, and never hand to us. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig.so\n"
         "leak:libpocl.so\n";
}

const char *
__lsan_default_options (void)
{
  return "print_suppressions=0";
}
