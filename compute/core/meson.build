compute_sources += files(
  'diagnostic.c',
  'draft.c',
  'error.c',
  'parallel.c',
  'resource.c',
  'table.c',
  'text.c',
)
