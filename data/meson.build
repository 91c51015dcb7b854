data_resources = gnome.compile_resources('data-resources', 'data.gresource.xml', c_name: 'ulp_data')
