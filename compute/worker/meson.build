compute_sources += files('protocol.c')

worker_sources = files(
  'child.c',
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
