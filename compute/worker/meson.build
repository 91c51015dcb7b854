compute_sources += files('protocol.c')

worker_sources = files(
  'cpu.c',
  'cuda.c',
  'main.c',
  'nvrtc.c',
  'opencl.c',
  'protocol.c',
  'support.c',
  'team.c',
)
