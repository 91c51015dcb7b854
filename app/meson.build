app_sources = files('process.c')

subdir('cli')
if get_option('gui')
  subdir('window')
endif
