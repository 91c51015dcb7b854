compute_sources += files(
  'clang.c',
  'unconstrain.c',
)
