version: 1

benchmarks:
  brighten:
    source: brighten.cl
    kernel: brighten
    params: {n: 2**23}
    global: 2**17
    local: 256
    args:
      image: {type: float, shape: n, init: uniform}
      result: {type: float, shape: n}
      pixels: n
    expect: {result: 1.5 * image}
