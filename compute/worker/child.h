/* The process that loads drivers and runs a kernel. Its parent does neither, so whatever becomes of
 * the child, the parent can end it with its compilers and remove its files. */
#pragma once

#include "worker/scratch.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct
{
  pid_t pid;  /* also of its process group; 0 in the child itself, and where there is none */
  int socket; /* to the other process; it hangs up when the child dies */
  UlpScratch scratch;
} UlpChild;

/* To be called once, before any child is started. Gives a descriptor that is readable once the
 * parent has been told to end, or -1. */
int ulp_children_prepare (void);

/* Returns in both processes, as fork () does. */
bool ulp_child_start (UlpChild *self);

/* Kills it and all that it started, and gives its status as from wait (). */
int ulp_child_end (UlpChild *self);
