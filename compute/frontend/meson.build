compute_sources += files(
  'arguments.c',
  'clang.c',
  'grid.c',
  'inspect.c',
  'ir.c',
  'kernel.c',
  'layout.c',
  'printed.c',
  'prototype.c',
  'rewrite.c',
  'settings.c',
  'unconstrain.c',
)
