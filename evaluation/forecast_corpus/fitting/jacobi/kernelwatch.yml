version: 1
hooks: reference.py
benchmarks:
  jacobi:
    source: jacobi.cl
    params: {n: 1536}
    data:
      old: {type: float, shape: [n, n], init: uniform}
      next: {like: old}
    steps:
      - repeat: 4
        steps:
          - {kernel: relax, global: [n, n], local: [32, 8]}
          - swap: [old, next]
    expect:
      old: {call: relaxed}
