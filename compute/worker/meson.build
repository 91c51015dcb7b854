compute_sources += files('protocol.c')

worker_sources = cache_sources + files(
  'child.c',
  'compiler.c',
  'cpu.c',
  'cuda.c',
  'main.c',
  'nvrtc.c',
  'opencl.c',
  'protocol.c',
  'relay.c',
  'scratch.c',
  'serve.c',
  'support.c',
  'team.c',
)
