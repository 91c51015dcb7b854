/* The other machines that runs use: a group of rows to add, test, switch off and remove them. */
#pragma once

#include <adwaita.h>

#define ULP_TYPE_REMOTE_LIST (ulp_remote_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpRemoteList, ulp_remote_list, ULP, REMOTE_LIST, AdwPreferencesGroup)

/* The list in a dialog of its own. */
void ulp_show_remotes (GtkWindow *parent);
