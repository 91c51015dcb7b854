compute_sources += files(
  'builder.c',
  'builtins-bits.c',
  'builtins-device.c',
  'builtins-math.c',
  'builtins.c',
  'compile.c',
  'copies.c',
  'domain.c',
  'engine.c',
  'flow.c',
  'fold.c',
  'function.c',
  'schedule.c',
  'lexer.c',
  'lower-integer.c',
  'lower-memory.c',
  'lower-real.c',
  'lower.c',
  'machine.c',
  'mangling.c',
  'memory.c',
  'operands.c',
  'overlay.c',
  'parser.c',
  'program.c',
  'promote.c',
  'ptxas.c',
  'selects.c',
  'simplify.c',
)
vector_sources += files('lanes.c')

mpfr = dependency('mpfr', version: '>= 4.0')
compute_dependencies += mpfr

# It alone changes the rounding mode.
compute_parts += static_library(
  'ulp-ieee',
  'ieee.c',
  c_args: '-frounding-math',
  include_directories: includes,
  dependencies: [gio, mpfr],
)
