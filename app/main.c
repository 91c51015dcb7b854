/* A subcommand runs on the command line; anything else opens the window. That is a program of its
 * own, so that commands neither need GTK nor wait for it to load. */
#include "app/cli/cli.h"
#include "app/cli/completion.h"
#include "app/cli/terminal.h"
#include "app/process.h"
#include "config.h"
#include "core/resource.h"

#include <unistd.h>

static UlpExit
become_window (char **argv)
{
  g_autofree char *path = ulp_find_beside_program (ULP_WINDOW_NAME, "libexec/" ULP_WINDOW_NAME);

  execv (path, argv);

  const char *cause = g_strerror (errno);
  g_autofree char *message = g_strdup_printf (_ ("Cannot start “%s”: %s"), path, cause);
  ulp_print_error (message);
  return ULP_EXIT_ERROR;
}

int
main (int argc, char **argv)
{
  ulp_process_prepare (argv);
  if (argc == 3 && g_str_equal (argv[1], "--list-arrays"))
    {
      ulp_completion_list_arrays (argv[2]);
      return ULP_EXIT_DONE;
    }
  if (ULP_HAS_GUI && !ulp_cli_wants (argv))
    return become_window (argv);
  return ulp_cli_run (argv);
}
