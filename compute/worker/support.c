#include "worker/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum
{
  FENCE_SIZE = 1 << 24
};

static char failure[1024];
static char log_text[ULP_MAX_LOG_SIZE];
static size_t log_size;

bool
ulp_worker_fail (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (failure, sizeof failure, format, arguments);
  va_end (arguments);
  return false;
}

const char *
ulp_worker_get_failure (void)
{
  return failure;
}

void
ulp_worker_log (const char *text, size_t size)
{
  size_t room = sizeof log_text - 1 - log_size;
  size_t kept = size < room ? size : room;

  memcpy (log_text + log_size, text, kept);
  log_size += kept;
  log_text[log_size] = '\0';
}

const char *
ulp_worker_get_log (void)
{
  return log_text;
}

void
ulp_worker_clear_log (void)
{
  log_size = 0;
  log_text[0] = '\0';
}

void
ulp_worker_list_device (UlpMessage *reply, UlpProblem problem, const char *description,
                        const char *compiler, uint64_t features)
{
  ulp_message_add_number (reply, problem);
  ulp_message_add_text (reply, description);
  ulp_message_add_text (reply, compiler);
  ulp_message_add_number (reply, features);
}

void *
ulp_worker_allocate (size_t size)
{
  void *memory = calloc (size + 1, 1);

  if (memory == NULL)
    abort ();
  return memory;
}

void *
ulp_worker_map_fenced (size_t size)
{
  char *start
      = mmap (NULL, size + 2 * (size_t) FENCE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (start == MAP_FAILED || mprotect (start + FENCE_SIZE, size, PROT_READ | PROT_WRITE) != 0)
    {
      ulp_worker_fail ("mmap of %zu bytes: %s", size, strerror (errno));
      return NULL;
    }

  /* Faults on small pages cost more than sending what goes into them. */
  madvise (start + FENCE_SIZE, size, MADV_HUGEPAGE);
  return start + FENCE_SIZE;
}

void
ulp_worker_unmap_fenced (void *memory, size_t size)
{
  munmap ((char *) memory - FENCE_SIZE, size + 2 * (size_t) FENCE_SIZE);
}

char *
ulp_worker_printf (const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  int length = vasprintf (&text, format, arguments);
  va_end (arguments);
  if (length < 0)
    abort ();
  return text;
}

bool
ulp_worker_load_symbols (void *library, const UlpSymbol *symbols, size_t count)
{
  for (size_t i = 0; i < count; i++)
    {
      void *address = dlsym (library, symbols[i].name);

      if (address == NULL)
        return ulp_worker_fail ("%s", dlerror ());
      memcpy (symbols[i].slot, &address, sizeof address);
    }
  return true;
}

static void
log_until_end (int fd)
{
  char chunk[4096];

  for (ssize_t got; (got = read (fd, chunk, sizeof chunk)) != 0;)
    if (got > 0)
      ulp_worker_log (chunk, (size_t) got);
    else if (errno != EINTR)
      break;
}

int
ulp_worker_run (const char *const *argv)
{
  posix_spawn_file_actions_t actions;
  int output[2], status = 0;
  pid_t child;

  if (pipe2 (output, O_CLOEXEC) != 0)
    {
      ulp_worker_fail ("%s", strerror (errno));
      return -1;
    }
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2 (&actions, output[1], STDERR_FILENO);
  int refusal = posix_spawnp (&child, argv[0], &actions, NULL, (char *const *) argv, environ);
  posix_spawn_file_actions_destroy (&actions);
  close (output[1]);
  log_until_end (output[0]);
  close (output[0]);

  while (refusal == 0 && waitpid (child, &status, 0) < 0 && errno == EINTR)
    continue;
  if (refusal == 0 && WIFEXITED (status))
    return WEXITSTATUS (status);
  ulp_worker_fail ("%s: %s", argv[0],
                   refusal != 0 ? strerror (refusal) : strsignal (WTERMSIG (status)));
  return -1;
}

static bool
transfer (int fd, bool reads, char *next, size_t size)
{
  while (size > 0)
    {
      ssize_t moved = reads ? read (fd, next, size) : write (fd, next, size);

      if (moved > 0)
        {
          next += moved;
          size -= (size_t) moved;
        }
      else if (moved < 0 && errno == EAGAIN)
        poll (&(struct pollfd){ fd, reads ? POLLIN : POLLOUT }, 1, -1);
      else if (moved == 0 || errno != EINTR)
        return false;
    }
  return true;
}

bool
ulp_worker_read (void *fd, void *bytes, size_t size)
{
  return transfer (*(int *) fd, true, bytes, size);
}

bool
ulp_worker_write (void *fd, void *bytes, size_t size)
{
  return transfer (*(int *) fd, false, bytes, size);
}

int
ulp_worker_count_cores (void)
{
  cpu_set_t allowed;

  return sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? CPU_COUNT (&allowed) : 1;
}
