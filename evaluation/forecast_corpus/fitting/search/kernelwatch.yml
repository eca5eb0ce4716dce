version: 1
benchmarks:
  search:
    source: search.cl
    kernel: search
    params: {n: 2**20, size: 2**21}
    global: n
    local: 256
    args:
      sorted: {type: int, shape: size, init: "cumsum(integers(1, 9))"}
      queries: {type: int, shape: n, init: "sort(integers(0, 4 * size))"}
      places: {like: queries}
    expect:
      places: searchsorted(sorted, queries)
