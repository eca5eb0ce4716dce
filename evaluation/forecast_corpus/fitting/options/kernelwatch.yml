version: 1
hooks: reference.py
benchmarks:
  options:
    source: options.cl
    kernel: price
    params: {n: 2**21, strikes: 16}
    global: n
    local: 128
    args:
      spot: {type: float, shape: n, init: "uniform(20, 40)"}
      years: {type: float, shape: n, init: "uniform(0.5, 4)"}
      calls: {like: spot}
    expect:
      calls: {got: "calls[::16]", call: some_prices, rtol: 2e-3}
