version: 1
hooks: reference.py
benchmarks:
  mandelbrot:
    source: mandelbrot.cl
    kernel: mandelbrot
    params: {n: 2048, most: 256}
    global: [n, n]
    local: [16, 16]
    args:
      counts: {type: int, shape: [n, n]}
    expect:
      mean: {got: "counts[::8, ::8].mean()", call: mean_count, rtol: 1e-2}
