version: 1
hooks: reference.py
benchmarks:
  haar:
    source: haar.cl
    params: {n: 2**24, group: 256}
    data:
      signal: {type: float, shape: n, init: uniform}
      means: {like: signal, init: zeros}
      details: {like: signal, init: zeros}
    steps:
      - repeat: 6
        index: k
        steps:
          - {kernel: level, global: n >> k + 1, local: group, args: {pairs: n >> k + 1}}
          - swap: [signal, means]
    expect:
      details: {call: transformed, atol: 1e-5}
