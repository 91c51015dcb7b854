/* ulpscope-window: what ulpscope turns into when it is given no subcommand. */
#include "app/cli/cli.h"
#include "app/process.h"
#include "app/window/application.h"

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  ulp_process_prepare (argv);
  if (ulp_application_run (argv, &error))
    return ULP_EXIT_DONE;
  fprintf (stderr, "ulpscope: %s\n", error->message);
  return ULP_EXIT_ERROR;
}
