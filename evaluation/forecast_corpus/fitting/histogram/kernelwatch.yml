version: 1
benchmarks:
  histogram:
    source: histogram.cl
    kernel: histogram
    params: {n: 2**24}
    global: n // 64
    local: 256
    args:
      pixels: {type: uchar, shape: n, init: "clip(normal(128, 30), 0, 255)"}
      bins: {type: uint, shape: 256, init: zeros}
    expect: {bins: "bincount(pixels, minlength=256)"}
