# Only libc may be used here, since the worker has these too.
cache_sources = files('blob.c', 'entry.c', 'folder.c', 'toolchain.c')
compute_sources += cache_sources
