# The libFuzzer targets, which build-aux/fuzz runs. Each NAME is NAME.c, with any further sources.
fuzz_targets = {
  'npy': [],
  'npz': [],
  'safetensors': [],
  'text': [],
  'case': [],
  'ptx': [],
  'requests': files('../../compute/worker/support.c'),
  'replies': [],
}

if not get_option('fuzzers')
  subdir_done()
endif

# It starts once for each input, so it must start quickly.
replay = executable('replay', 'replay.c', c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')

fuzz_programs = [replay, executable('print-ptx', 'print-ptx.c', 'fuzz.c', dependencies: compute)]
foreach name, more : fuzz_targets
  fuzz_programs += executable(
    'fuzz-' + name,
    name + '.c',
    'entry.c',
    'fuzz.c',
    more,
    c_args: [
      fuzz_coverage,
      '-DREPLAY_PROGRAM="@0@"'.format(replay.full_path()),
      '-DTINY_CASE="@0@"'.format(meson.current_source_dir() / 'tiny.case'),
    ],
    link_args: '-fsanitize=fuzzer',
    dependencies: compute,
  )
endforeach

test(
  'fuzz',
  python,
  args: ['-m', 'pytest', '-q', '-p', 'tap_output', files('test_fuzz.py')],
  depends: [ulpscope, worker, fuzz_programs],
  env: test_environment,
  protocol: 'tap',
  timeout: 600,
)
