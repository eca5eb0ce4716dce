version: 1
benchmarks:
  compact:
    source: compact.cu
    kernel: compact
    params: {n: 2**23, limit: 30}
    global: n
    local: 512
    args:
      values: {type: int, shape: n, init: uniform}
      kept: {like: values}
      count: {type: int, shape: 1, init: zeros}
    expect:
      total: {got: "kept[:count[0]].sum()", want: "values[values < limit].sum()"}
