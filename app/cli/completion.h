/* What the shell's completion asks of the program, and cannot learn from --help. */
#pragma once

/* Prints each NAME that may follow "@path:", and nothing if the file cannot be read. */
void ulp_completion_list_arrays (const char *path);
