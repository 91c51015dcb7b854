compute_sources += files(
  'overview.c',
  'plan.c',
  'reading.c',
  'resolve.c',
  'run.c',
  'tables.c',
)
