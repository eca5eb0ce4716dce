version: 1
benchmarks:
  rescale:
    source: rescale.cl
    kernel: rescale
    params: {n: 2**22}
    global: 2**17
    local: 256
    args:
      gain: 1.5
      bias: 0.25
      in: {type: float, shape: n, init: uniform}
      out: {like: in}
    expect: {out: gain * in_ + bias}
