version: 1
benchmarks:
  unpack:
    source: unpack.cu
    kernel: unpack
    params: {n: 2**19, share: 32, each: 4, group: 256}
    defines: {EACH: each}
    global: n * share // each
    local: group
    args:
      packed: {type: uchar, shape: [n, share], init: "integers(0, 256)"}
      scales: {type: float, shape: [n, 1], init: uniform}
      weights: {type: float2, shape: [n, share]}
    expect:
      weights: "scales[..., None] * (stack([packed & 15, packed >> 4], -1).astype(float32) - 8)"
