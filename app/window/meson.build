window_sources = files(
  'answers.c',
  'application.c',
  'case-form.c',
  'charts-view.c',
  'chooser.c',
  'comparison.c',
  'document.c',
  'export.c',
  'heatmap-input.c',
  'heatmap-view.c',
  'inspector.c',
  'job.c',
  'launch-list.c',
  'matrix.c',
  'member-list.c',
  'parameter-list.c',
  'problem-list.c',
  'raw-dialog.c',
  'settings.c',
  'source-editor.c',
  'start-page.c',
  'study-page.c',
  'view-bar.c',
  'widgets.c',
  'window-actions.c',
  'window-saving.c',
  'window.c',
  'worst-list.c',
)
adwaita = dependency('libadwaita-1', version: '>= 1.2')
source_view = dependency('gtksourceview-5', version: '>= 5.6')
window_library = static_library(
  'ulp-window',
  window_sources,
  gnome.compile_resources(
    'window-resources',
    'window.gresource.xml',
    source_dir: ['.', '../../data'],
    c_name: 'ulp_window',
  ),
  include_directories: includes,
  dependencies: [compute_dependencies, adwaita, source_view],
)
window = declare_dependency(link_whole: window_library, dependencies: [plots, adwaita])
app_dependencies += window
