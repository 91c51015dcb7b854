faulty_disk = shared_module(
  'faulty-disk',
  'faulty-disk.c',
  dependencies: libdl,
  override_options: ['b_sanitize=none'],
)
