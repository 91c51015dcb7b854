app_sources += files(
  'cases.c',
  'cli.c',
  'compare.c',
  'devices.c',
  'json.c',
  'report.c',
  'run.c',
  'terminal.c',
)
