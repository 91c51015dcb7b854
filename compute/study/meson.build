compute_sources += files(
  'causes.c',
  'explanation.c',
  'load.c',
  'save.c',
  'study.c',
)
