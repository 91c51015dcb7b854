compute_sources += files(
  'load.c',
  'save.c',
  'study.c',
)
