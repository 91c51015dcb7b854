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

if get_option('gui')
  window_sources = files(
    'window/answers.c',
    'window/application.c',
    'window/case-form.c',
    'window/charts-view.c',
    'window/chooser.c',
    'window/comparison.c',
    'window/document.c',
    'window/export.c',
    'window/heatmap-input.c',
    'window/heatmap-view.c',
    'window/inspector.c',
    'window/job.c',
    'window/matrix.c',
    'window/settings.c',
    'window/start-page.c',
    'window/study-page.c',
    'window/view-bar.c',
    'window/widgets.c',
    'window/window.c',
    'window/worst-list.c',
  )
  adwaita = dependency('libadwaita-1', version: '>= 1.2')
  window_library = static_library(
    'ulp-window',
    window_sources,
    gnome.compile_resources(
      'window-resources',
      'window/window.gresource.xml',
      source_dir: ['window', '../data'],
      c_name: 'ulp_window',
    ),
    include_directories: includes,
    dependencies: [compute_dependencies, adwaita],
  )
  window = declare_dependency(link_whole: window_library, dependencies: [plots, adwaita])
  app_dependencies += window
endif
