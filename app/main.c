/* A subcommand runs on the command line; anything else opens the window. */
#include "app/cli/cli.h"
#include "app/cli/completion.h"
#include "app/cli/terminal.h"
#include "config.h"
#include "core/resource.h"
#if ULP_HAS_GUI
#include "app/window/application.h"
#endif

#include <locale.h>
#include <signal.h>

static void
find_translations (void)
{
  g_autofree char *folder = ulp_find_beside_program ("po", "share/locale");

  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

int
main (int argc, char **argv)
{
  if (g_strv_contains ((const char *const *) argv, "--json"))
    g_setenv ("LANGUAGE", "C", TRUE);
  else
    setlocale (LC_ALL, "");
  find_translations ();
  g_set_prgname ("ulpscope");

  /* A file-size limit should fail the write, which is then cleaned up. */
  signal (SIGXFSZ, SIG_IGN);

  if (argc == 3 && g_str_equal (argv[1], "--list-arrays"))
    {
      ulp_completion_list_arrays (argv[2]);
      return ULP_EXIT_DONE;
    }
#if ULP_HAS_GUI
  if (!ulp_cli_wants (argv))
    {
      g_autoptr (GError) error = NULL;

      if (ulp_application_run (argv, &error))
        return ULP_EXIT_DONE;
      ulp_print_error (error->message);
      return ULP_EXIT_ERROR;
    }
#endif
  return ulp_cli_run (argv);
}
