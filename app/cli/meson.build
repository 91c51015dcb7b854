app_sources += files(
  'cases.c',
  'cli.c',
  'compare.c',
  'comparison.c',
  'devices.c',
  'import.c',
  'json.c',
  'report.c',
  'run.c',
  'terminal.c',
)
