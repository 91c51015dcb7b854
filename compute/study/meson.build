compute_sources += files(
  'causes.c',
  'difference.c',
  'exact-values.c',
  'explanation.c',
  'load.c',
  'result.c',
  'save.c',
  'study.c',
)
