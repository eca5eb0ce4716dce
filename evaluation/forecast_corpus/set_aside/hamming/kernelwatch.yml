version: 1
hooks: reference.py
benchmarks:
  hamming:
    source: hamming.cl
    kernel: hamming
    params: {n: 2**17, count: 512, group: 128}
    defines: {GROUP: group}
    global: n
    local: group
    args:
      queries: {type: uint4, shape: n, init: "integers(0, 2**32)"}
      codes: {type: uint4, shape: count, init: "integers(0, 2**32)"}
      nearest: {type: int, shape: n}
    expect:
      nearest: {call: distances}
