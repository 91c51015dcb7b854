/* The members of the open containers, of which one is shown. It hides while there are none. */
#pragma once

#include "app/window/comparison.h"

#include <adwaita.h>

#define ULP_TYPE_MEMBER_LIST (ulp_member_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpMemberList, ulp_member_list, ULP, MEMBER_LIST, AdwBin)

void ulp_member_list_bind (UlpMemberList *self, UlpComparison *comparison);
