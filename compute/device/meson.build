compute_sources += files(
  'client.c',
  'cpu.c',
  'cuda.c',
  'device.c',
  'discover.c',
  'emulated.c',
  'launcher.c',
  'opencl.c',
  'process.c',
  'remote.c',
  'transfer.c',
  'translate.c',
)
