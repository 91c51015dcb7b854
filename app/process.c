#include "app/process.h"

#include "config.h"
#include "core/error.h"
#include "core/resource.h"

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

void
ulp_process_prepare (char **argv)
{
  if (g_strv_contains ((const char *const *) argv, "--json"))
    g_setenv ("LANGUAGE", "C", TRUE);
  else
    setlocale (LC_ALL, "");
  find_translations ();
  g_set_prgname ("ulpscope");

  /* A file-size limit should fail the write, which is then cleaned up. */
  signal (SIGXFSZ, SIG_IGN);
}
