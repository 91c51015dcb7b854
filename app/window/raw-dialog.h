/* Asks for the type and the shape that raw binary files do not tell. */
#pragma once

#include "app/window/chooser.h"

/* Gives @chosen all of @specs again, with the answer after each that is among @untyped. */
void ulp_ask_raw_form (gpointer window, GStrv specs, GStrv untyped, UlpChosenFunc chosen);
