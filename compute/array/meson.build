compute_sources += files(
  'array.c',
  'dtype.c',
  'h5-array.c',
  'h5-heap.c',
  'h5-values.c',
  'h5.c',
  'npy.c',
  'packed.c',
  'shape.c',
)
