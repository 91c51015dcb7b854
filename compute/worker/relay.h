/* Serves many results over one connection, each by a fresh child. protocol.h has the rules. */
#pragma once

#include "worker/protocol.h"

/* Answers @hello, and relays until @input closes or @ending is readable. Ends all children. */
void ulp_worker_relay (UlpMessage *hello, int input, int output, int ending);
