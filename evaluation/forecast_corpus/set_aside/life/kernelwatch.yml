version: 1
hooks: reference.py
benchmarks:
  life:
    source: life.cl
    params: {n: 2048}
    data:
      now: {type: uchar, shape: [n, n], init: "integers(0, 2)"}
      next: {like: now}
    steps:
      - repeat: 4
        steps:
          - {kernel: generation, global: [n, n], local: [64, 4]}
          - swap: [now, next]
    expect:
      now: {call: evolved}
