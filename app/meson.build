app_sources = files(
  'main.c',
  'cli/cases.c',
  'cli/cli.c',
  'cli/compare.c',
  'cli/devices.c',
  'cli/json.c',
  'cli/report.c',
  'cli/run.c',
  'cli/terminal.c',
)
app_dependencies = [plots, json_glib]
