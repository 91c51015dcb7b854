baseline = executable('mpfr-loop', 'mpfr-loop.c', dependencies: mpfr)

benchmark(
  'exact',
  python,
  args: [files('exact.py'), baseline],
  depends: [ulpscope, worker],
  env: test_environment,
  timeout: 900,
  verbose: true,
)
