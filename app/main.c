/* A subcommand runs on the command line; anything else opens the window. */
#include "app/cli/cli.h"
#include "config.h"
#if ULP_HAS_GUI
#include "app/window/application.h"
#endif

#include <locale.h>
#include <signal.h>

/* Translations lie beside the program in a build folder, and under its prefix once installed. */
static void
find_translations (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program != NULL ? program : ".");
  g_autofree char *built = g_build_filename (folder, "po", NULL);
  g_autofree char *installed = g_build_filename (folder, "..", "share", "locale", NULL);

  bindtextdomain (GETTEXT_PACKAGE, g_file_test (built, G_FILE_TEST_IS_DIR) ? built : installed);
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

#if ULP_HAS_GUI
  if (!ulp_cli_wants (argv))
    return ulp_application_run (argc, argv);
#endif
  return ulp_cli_run (argv);
}
