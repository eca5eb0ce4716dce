version: 1
hooks: reference.py
benchmarks:
  potential:
    source: potential.cu
    kernel: potential
    params: {n: 1024, count: 512, each: 1}
    defines: {EACH: each}
    global: [n // each, n]
    local: [16, 8]
    args:
      charges: {type: float4, shape: count, init: uniform}
      field: {type: float, shape: [n, n]}
    expect:
      field: {got: "field[::32, ::32]", call: some_potentials, rtol: 1e-3}
