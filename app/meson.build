app_sources = files('main.c')
app_dependencies = [plots, json_glib]

subdir('cli')
if get_option('gui')
  subdir('window')
endif
