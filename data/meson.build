data_resources = gnome.compile_resources('data-resources', 'data.gresource.xml', c_name: 'ulp_data')

datadir = get_option('datadir')
install_data('ulpscope.bash', rename: 'ulpscope', install_dir: datadir / 'bash-completion/completions')
install_man('ulpscope-worker.1')

if not get_option('gui')
  subdir_done()
endif

gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')
install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
gnome.post_install(glib_compile_schemas: true)

i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)
i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)
