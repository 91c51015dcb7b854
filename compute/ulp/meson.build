compute_sources += files(
  'bins.c',
  'distance.c',
  'extent.c',
  'map.c',
  'pair.c',
  'scale.c',
  'sentence.c',
  'stats.c',
  'totals.c',
)
