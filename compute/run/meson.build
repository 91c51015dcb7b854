compute_sources += files(
  'import.c',
  'location.c',
  'members.c',
  'overview.c',
  'plan.c',
  'reading.c',
  'resolve.c',
  'run.c',
  'tables.c',
)
