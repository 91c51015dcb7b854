/* Edits to a kernel's text that stand for what its host program would do. Every line stays in its
 * place. */
#pragma once

#include "case/outline.h"
#include "frontend/prototype.h"

/* Gives @function one more parameter, at the end or else at the start. */
void ulp_outline_add_parameter (UlpOutline *outline, const UlpPiece *function,
                                const char *declaration, gboolean at_end);

/* Makes each pointer in a struct that a CUDA kernel takes by value a parameter of its own. FALSE if
 * there is none. */
gboolean ulp_launch_split_structs (UlpLaunch *launch, const UlpPrototype *prototype);

/* The __constant__ variables that have no value. */
GStrv ulp_launch_list_empty_constants (const UlpLaunch *launch);

/* Gives one of them the bytes of @value. */
gboolean ulp_launch_fill_constant (UlpLaunch *launch, const UlpParameter *constant, UlpArray *value,
                                   GError **error);

/* Appends the function that calls a C function, given the address of each of the launch's
 * arguments, and makes it the launch's symbol. @types has the type of each that is a value. With a
 * @result type, the last argument takes what is returned. */
void ulp_launch_wrap_function (UlpLaunch *launch, const GPtrArray *types, const char *result);
