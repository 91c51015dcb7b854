compute_sources = []
compute_dependencies = [gio, hdf5, libm, threads]

# Each folder uses only those above it.
subdir('core')
subdir('array')
subdir('ulp')
subdir('case')
subdir('frontend')
subdir('study')
subdir('worker')
subdir('device')
subdir('run')

compute_library = static_library(
  'ulp-compute',
  compute_sources,
  data_resources,
  include_directories: includes,
  dependencies: compute_dependencies,
)

# Linked whole, since nothing refers to the resources: they register themselves.
compute = declare_dependency(
  link_whole: compute_library,
  include_directories: includes,
  dependencies: compute_dependencies,
)
