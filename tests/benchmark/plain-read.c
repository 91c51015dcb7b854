/* Usage: plain-read THREADS FILE...
 * What comparing cannot avoid: read () of every byte into a small buffer that is used again. Each
 * thread takes an equal share of each file. */
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

enum
{
  BUFFER_BYTES = 1 << 18
};

typedef struct
{
  char **paths;
  off_t number, count;
} Share;

static gpointer
read_share (gpointer data)
{
  g_autofree Share *share = data;
  void *buffer = g_aligned_alloc (1, BUFFER_BYTES, 4096);

  for (char **path = share->paths; *path != NULL; path++)
    {
      int fd = open (*path, O_RDONLY);
      off_t size = lseek (fd, 0, SEEK_END), each = (size / share->count / 4096 + 1) * 4096;
      off_t at = lseek (fd, each * share->number, SEEK_SET), end = MIN (at + each, size);

      for (ssize_t got; size < 0 || at < end; at += got)
        if ((got = read (fd, buffer, (size_t) MIN (BUFFER_BYTES, end - at))) <= 0)
          g_error ("Cannot read %s", *path);
      close (fd);
    }
  g_aligned_free (buffer);
  return NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_thread_unref);
  off_t count = argc > 2 ? g_ascii_strtoll (argv[1], NULL, 10) : 0;

  for (off_t i = 0; i < count; i++)
    g_ptr_array_add (threads,
                     g_thread_new ("read", read_share,
                                   g_memdup2 (&(Share){ argv + 2, i, count }, sizeof (Share))));
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (g_thread_ref (threads->pdata[i]));
  return count > 0 ? 0 : 2;
}
