version: 1
hooks: reference.py
benchmarks:
  random_walk:
    source: random_walk.cu
    kernel: walk
    params: {n: 2**19, moves: 256}
    global: n
    local: 256
    args:
      seeds: {type: uint, shape: n, init: "integers(0, 2**32)"}
      distances: {type: float, shape: n}
    expect:
      distances: {got: "distances[::64]", call: some_distances, atol: 1e-2}
