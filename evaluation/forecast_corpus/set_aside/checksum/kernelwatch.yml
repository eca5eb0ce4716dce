version: 1
hooks: reference.py
benchmarks:
  checksum:
    source: checksum.cl
    kernel: checksum
    params: {n: 2**19, length: 32, group: 256}
    global: n
    local: group
    args:
      words: {type: uint, shape: [length, n], init: "integers(0, 2**32)"}
      table: {type: uint, shape: 256, init: "integers(0, 2**32)"}
      sums: {type: uint, shape: n}
    expect:
      sums: {call: checksums}
