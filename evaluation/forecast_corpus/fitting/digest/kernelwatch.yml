version: 1
hooks: reference.py
benchmarks:
  digest:
    source: digest.cl
    kernel: digest
    params: {n: 2**20, words: 8, rounds: 32}
    global: n
    local: 256
    args:
      keys: {type: uint, shape: n, init: "integers(0, 2**32)"}
      out: {like: keys}
    expect:
      out: {got: "out[::64]", call: some_digests}
