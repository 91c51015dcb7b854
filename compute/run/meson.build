compute_sources += files(
  'catalog.c',
  'import.c',
  'location.c',
  'members.c',
  'opening.c',
  'overview.c',
  'plan.c',
  'reading.c',
  'resolve.c',
  'run.c',
  'tables.c',
)
