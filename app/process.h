/* What the command line and the window both do first. */
#pragma once

/* Sets the name, the language and the signals of this process. */
void ulp_process_prepare (char **argv);
