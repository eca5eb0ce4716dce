version: 1
hooks: reference.py
benchmarks:
  collatz:
    source: collatz.cl
    kernel: collatz
    params: {n: 2**20}
    global: n
    local: 128
    args:
      seeds: {type: uint, shape: n, init: "integers(1, 100000)"}
      lengths: {type: int, shape: n}
    expect:
      lengths: {got: "lengths[::64]", call: some_lengths}
