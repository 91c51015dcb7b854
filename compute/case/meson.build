compute_sources += files(
  'bind.c',
  'case.c',
  'launch.c',
  'value.c',
)
