/* The functions that libFuzzer calls. */
#include "fuzz.h"

#include <signal.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* GLib ends with a trap, and libFuzzer keeps the input only after an abort. */
static void
abort_on_trap (int number)
{
  abort ();
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  signal (SIGTRAP, abort_on_trap);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_setenv ("ULPSCOPE_THREADS", "1", TRUE);
  return 0;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;

  if (fuzz_one (data, size, &error))
    g_assert_no_error (error);
  else if (error == NULL || *error->message == '\0' || !g_utf8_validate (error->message, -1, NULL))
    g_error ("The refusal cannot be shown: %s", error != NULL ? error->message : "there is none");
  return 0;
}
