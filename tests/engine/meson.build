as_written = executable('as-written', 'as-written.c', dependencies: compute)

test(
  'malformed-ptx',
  executable('test-malformed', 'test-malformed.c', dependencies: compute),
  args: '--tap',
  protocol: 'tap',
  timeout: 300,
)
