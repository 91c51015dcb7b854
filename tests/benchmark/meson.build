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

benchmark(
  'explain',
  python,
  args: [files('explain.py'), as_written],
  depends: [ulpscope, worker],
  env: test_environment,
  timeout: 900,
  verbose: true,
)
