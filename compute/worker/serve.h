/* Carries out requests. */
#pragma once

#include "worker/protocol.h"

void ulp_worker_answer (UlpMessage *request, UlpMessage *reply);

/* Answers @request, and all that follow it on @input. Then the process ends. */
_Noreturn void ulp_worker_serve (UlpMessage *request, int input, int output);
