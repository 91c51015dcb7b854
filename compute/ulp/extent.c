#include "ulp/extent.h"

#include "array/scratch.h"
#include "array/source.h"

#include <string.h>
#include <unistd.h>

enum
{
  WORDS_IN_MEMORY = 1 << 18,
  PAGE_WORDS = 1 << 11
};

struct UlpMarks
{
  GMutex lock;
  uint64_t *words; /* of the page that is held */
  uint64_t page, page_words;
  gboolean is_changed;
  int fd;              /* -1 until a page is put away */
  uint64_t pages_kept; /* in the file, with holes for those that were never marked */
};

typedef struct UlpMarks Marks;

void
ulp_extent_init (UlpExtent *self, uint64_t length)
{
  uint64_t words = length / 64 < WORDS_IN_MEMORY ? length / 64 + 1 : PAGE_WORDS;

  *self = (UlpExtent){ length, g_atomic_rc_box_new (Marks) };
  *self->marks = (Marks){ .words = g_new0 (uint64_t, words), .page_words = words, .fd = -1 };
  g_mutex_init (&self->marks->lock);
}

UlpExtent
ulp_extent_share (const UlpExtent *self)
{
  return (UlpExtent){ self->length, g_atomic_rc_box_acquire (self->marks) };
}

static void
clear_marks (gpointer data)
{
  Marks *self = data;

  if (self->fd >= 0)
    close (self->fd);
  g_mutex_clear (&self->lock);
  g_free (self->words);
}

void
ulp_extent_clear (UlpExtent *self)
{
  if (self->marks != NULL)
    g_atomic_rc_box_release_full (g_steal_pointer (&self->marks), clear_marks);
}

static gboolean
put_page_away (UlpExtent *extent, GError **error)
{
  Marks *self = extent->marks;
  size_t size = self->page_words * sizeof (uint64_t);

  if (!self->is_changed)
    return TRUE;
  if ((self->fd < 0 && (self->fd = ulp_scratch_open (extent->length / 8, error)) < 0)
      || !ulp_scratch_write (self->fd, self->page * size, size, self->words, error))
    return FALSE;
  self->pages_kept = MAX (self->pages_kept, self->page + 1);
  self->is_changed = FALSE;
  return TRUE;
}

static gboolean
fetch_page (Marks *self, uint64_t page, GError **error)
{
  size_t size = self->page_words * sizeof (uint64_t);

  self->page = page;
  if (page < self->pages_kept)
    return ulp_read_at (self->fd, page * size, size, self->words, error);
  memset (self->words, 0, size);
  return TRUE;
}

gboolean
ulp_extent_mark (UlpExtent *self, uint64_t first, const uint64_t *words, size_t count,
                 GError **error)
{
  Marks *marks = self->marks;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&marks->lock);
  uint64_t carried = 0, shift = first % 64;

  for (size_t i = 0; i <= count; i++)
    {
      uint64_t word = i < count ? words[i] : 0, bits = word << shift | carried;
      uint64_t number = first / 64 + i;

      carried = word >> 1 >> (63 - shift);
      if (bits == 0)
        continue;
      if (number - marks->page * marks->page_words >= marks->page_words
          && (!put_page_away (self, error)
              || !fetch_page (marks, number / marks->page_words, error)))
        return FALSE;
      marks->words[number - marks->page * marks->page_words] |= bits;
      marks->is_changed = TRUE;
    }
  return TRUE;
}

gboolean
ulp_extent_finish (UlpExtent *self, GError **error)
{
  return self->marks->page_words * 64 > self->length || put_page_away (self, error);
}

static uint64_t
find (const UlpExtent *self, uint64_t index, gboolean marked)
{
  Marks *marks = self->marks;

  for (; index < self->length; index = (index | 63) + 1)
    {
      g_autoptr (GError) error = NULL;

      /* Only a failing disk loses what we wrote, and no answer is better than a wrong one. */
      if (index / 64 - marks->page * marks->page_words >= marks->page_words
          && !fetch_page (marks, index / 64 / marks->page_words, &error))
        g_error ("A temporary file cannot be read back: %s", error->message);

      uint64_t word = marks->words[index / 64 - marks->page * marks->page_words];
      uint64_t ahead = (marked ? word : ~word) >> index % 64;
      if (ahead != 0)
        return MIN (index + (uint64_t) __builtin_ctzll (ahead), self->length);
    }
  return self->length;
}

gboolean
ulp_extent_next_run (const UlpExtent *self, uint64_t from, UlpRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->marks->lock);

  run->first = find (self, from, TRUE);
  run->last = find (self, run->first, FALSE) - 1;
  return run->first < self->length;
}
