data_resources = gnome.compile_resources('data-resources', 'data.gresource.xml', c_name: 'ulp_data')

if get_option('gui')
  gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')
  install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0/schemas')
  install_data(
    'icons' / app_id + '.svg',
    install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
  )
endif
