compute_sources += files(
  'client.c',
  'cpu.c',
  'cuda.c',
  'device.c',
  'discover.c',
  'launcher.c',
  'opencl.c',
)
