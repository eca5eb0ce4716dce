version: 1
benchmarks:
  sgemm:
    source: sgemm.cu
    kernel: sgemm
    params: {n: 1024, each: 4}
    defines: {EACH: each}
    groups: [n // 32, n // 32]
    local: [32, 32 // each]
    args:
      a: {type: float, shape: [n, n], init: uniform}
      b: {type: float, shape: [n, n], init: uniform}
      c: {like: a}
    expect:
      c: {want: a @ b, rtol: 1e-4}
