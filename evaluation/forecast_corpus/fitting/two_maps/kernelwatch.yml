version: 1
benchmarks:
  two_maps:
    source: two_maps.cl
    kernel: iterate
    params: {n: 2**21, rounds: 400}
    global: n
    local: 256
    args:
      in: {type: float, shape: n, init: "uniform(0.1, 0.9)"}
      out: {like: in}
    expect:
      out: {want: "where(arange(n) % 2, 0.6, (0.7 - sqrt(0.41)) / 0.4)", rtol: 1e-4}
