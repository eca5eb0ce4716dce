version: 1

benchmarks:
  blur:
    source: ../kernels/blur.cu
    kernel: blur<{T}>
    matrix: {T: [float, double]}
    params: {n: 2**22, radius: 4, threads: 256}
    defines: {RADIUS: radius}
    grid: n // threads
    block: threads
    shared: (threads + 2 * radius) * x.itemsize
    args:
      weights: {shape: 2 * radius + 1, init: uniform} # the __constant__ array of this name
      x: {shape: n, init: uniform}
      y: {like: x}
    expect:
      y: correlate(x, weights, "same")
    work: {bytes: 2 * x.nbytes, flops: 2 * (2 * radius + 1) * n}
