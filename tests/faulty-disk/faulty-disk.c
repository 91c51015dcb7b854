/* Preloaded, this counts the steps by which a program writes a draft, and spoils one of them.
 *
 *   FAULTY_DISK_STEP    the step, from 1
 *   FAULTY_DISK_FAULT   "kill" dies half-way through it; "full" has no space from then on;
 *                       "slow" takes a twentieth of a second for each from then on
 *   FAULTY_DISK_TALLY   a file that gets a byte for each step */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long steps;

static bool
is_draft (const char *path)
{
  return strstr (path, "/.ulpscope-draft-") != NULL;
}

static bool
is_open_draft (int fd)
{
  char link[64], path[PATH_MAX] = "";

  (void) snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink (link, path, sizeof path - 1) > 0 && is_draft (path);
}

static bool
is_fault (const char *name)
{
  const char *fault = getenv ("FAULTY_DISK_FAULT");

  return fault != NULL && strcmp (fault, name) == 0;
}

static bool
take_spoilt_step (void)
{
  const char *step = getenv ("FAULTY_DISK_STEP"), *tally = getenv ("FAULTY_DISK_TALLY");
  int fd = tally != NULL ? open (tally, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;

  if (fd >= 0)
    {
      syscall (SYS_write, fd, ".", 1);
      close (fd);
    }
  if (step == NULL || ++steps < strtol (step, NULL, 10))
    return false;
  if (is_fault ("slow"))
    usleep (50000);
  return !is_fault ("slow");
}

static int
spoil (void)
{
  if (is_fault ("kill"))
    kill (getpid (), SIGKILL);
  errno = ENOSPC;
  return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t
write (int fd, const void *bytes, size_t size)
{
  bool is_spoilt = is_open_draft (fd) && take_spoilt_step ();
  ssize_t written = syscall (SYS_write, fd, bytes, is_spoilt ? size / 2 : size);

  return is_spoilt ? spoil () : written;
}

static ssize_t
write_at (int fd, const void *bytes, size_t size, off_t offset)
{
  bool is_spoilt = is_open_draft (fd) && take_spoilt_step ();
  ssize_t written = syscall (SYS_pwrite64, fd, bytes, is_spoilt ? size / 2 : size, offset);

  return is_spoilt ? spoil () : written;
}

/* With 64-bit offsets, the header gives pwrite () the other's symbol. */
ssize_t write_at_32 (int fd, const void *bytes, size_t size, off_t offset) __asm__("pwrite")
    __attribute__ ((alias ("write_at")));
ssize_t write_at_64 (int fd, const void *bytes, size_t size, off_t offset) __asm__("pwrite64")
    __attribute__ ((alias ("write_at")));

int
fsync (int fd)
{
  return is_open_draft (fd) && take_spoilt_step () ? spoil () : (int) syscall (SYS_fsync, fd);
}

int
rename (const char *from, const char *to)
{
  return is_draft (from) && take_spoilt_step () ? spoil ()
                                                : renameat (AT_FDCWD, from, AT_FDCWD, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
