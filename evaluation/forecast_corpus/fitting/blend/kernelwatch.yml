version: 1
benchmarks:
  blend:
    source: blend.cu
    kernel: blend<float>
    params: {n: 2**24}
    cover: n
    local: 256
    args:
      weight: 0.25
      a: {type: float, shape: n, init: uniform}
      b: {type: float, shape: n, init: uniform}
      out: {like: a}
    expect: {out: weight * a + (1 - weight) * b}
