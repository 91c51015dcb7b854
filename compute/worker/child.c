#include "worker/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int
ulp_children_prepare (void)
{
  sigset_t endings;

  sigemptyset (&endings);
  sigaddset (&endings, SIGHUP);
  sigaddset (&endings, SIGINT);
  sigaddset (&endings, SIGTERM);
  sigprocmask (SIG_BLOCK, &endings, NULL);
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_DFL);

  /* A killed child's compilers become ours, and can be waited for. */
  prctl (PR_SET_CHILD_SUBREAPER, 1);
  return signalfd (-1, &endings, SFD_CLOEXEC);
}

static void
kill_own_group (int number)
{
  kill (0, SIGKILL);
}

static void
settle_in (const UlpChild *self, pid_t parent)
{
  sigset_t none;

  signal (SIGPIPE, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  ulp_scratch_adopt (&self->scratch);

  /* For when the parent is killed outright. LLVM, inside OpenCL drivers, takes the usual signals.
   */
  signal (SIGPWR, kill_own_group);
  prctl (PR_SET_PDEATHSIG, SIGPWR);
  if (getppid () != parent)
    _exit (1);
}

bool
ulp_child_start (UlpChild *self)
{
  pid_t parent = getpid ();
  int sockets[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return false;
  self->scratch = ulp_scratch_make ();

  pid_t pid = fork ();
  self->socket = sockets[pid == 0];
  close (sockets[pid != 0]);
  if (pid < 0)
    {
      close (self->socket);
      ulp_scratch_remove (&self->scratch);
      return false;
    }

  /* In both processes, so that the group is there whichever runs first. */
  setpgid (pid, pid);
  self->pid = pid;
  if (pid == 0)
    settle_in (self, parent);
  return true;
}

int
ulp_child_end (UlpChild *self)
{
  int status = 0;

  kill (-self->pid, SIGKILL);
  waitpid (self->pid, &status, 0);
  while (waitpid (-self->pid, NULL, 0) > 0)
    continue;
  close (self->socket);
  ulp_scratch_remove (&self->scratch);
  self->pid = 0;
  return status;
}
