app_sources += files(
  'agree.c',
  'cases.c',
  'cli.c',
  'compare.c',
  'comparison.c',
  'devices.c',
  'explain.c',
  'import.c',
  'json.c',
  'report.c',
  'run.c',
  'terminal.c',
)
