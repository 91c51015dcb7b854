compute_sources += files(
  'clang.c',
)
