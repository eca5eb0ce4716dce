version: 1
hooks: reference.py
benchmarks:
  pair_counts:
    source: pair_counts.cu
    kernel: pair_counts
    params: {n: 2**18, count: 256, copies: 1, group: 256}
    defines: {COPIES: copies}
    global: n
    local: group
    args:
      points: {type: int2, shape: n, init: "integers(0, 512)"}
      probes: {type: int2, shape: count, init: "integers(0, 512)"}
      counts: {type: int, shape: 256, init: zeros}
    expect:
      counts: {call: counted}
