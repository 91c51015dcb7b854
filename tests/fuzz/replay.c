/* A worker that says what the file $REPLIES holds, whatever it is asked. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int
main (void)
{
  const char *path = getenv ("REPLIES");
  int replies = path != NULL ? open (path, O_RDONLY) : -1;
  char chunk[1 << 16];

  for (ssize_t got; (got = read (replies, chunk, sizeof chunk)) > 0;)
    if (write (STDOUT_FILENO, chunk, (size_t) got) != got)
      return 1;
  shutdown (STDOUT_FILENO, SHUT_WR);
  close (STDOUT_FILENO);
  while (read (STDIN_FILENO, chunk, sizeof chunk) > 0)
    continue;
  return 0;
}
