version: 1
hooks: reference.py
benchmarks:
  shortest_paths:
    source: shortest_paths.cl
    params: {n: 2048}
    data:
      lengths: {type: int, shape: [n, n], init: "integers(1, 1000)"}
    steps:
      - repeat: 8
        index: k
        steps:
          - {kernel: relax, global: [n, n], local: [32, 8], args: {via: k}}
    expect:
      lengths: {call: relaxed}
