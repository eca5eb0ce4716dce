version: 1
benchmarks:
  scan:
    source: scan.cl
    kernel: scan_groups
    params: {n: 2**23, group: 256}
    defines: {GROUP: group}
    global: n
    local: group
    args:
      in: {type: int, shape: n, init: uniform}
      out: {like: in}
      totals: {type: int, shape: n // group}
    expect:
      out: in_.reshape(-1, group).cumsum(axis=1)
      totals: in_.reshape(-1, group).sum(axis=1)
