version: 1
hooks: reference.py
benchmarks:
  extents:
    source: extents.cl
    kernel: extents
    params: {n: 2**23, kinds: 4096, each: 8, group: 256}
    defines: {EACH: each}
    global: n // each
    local: group
    args:
      labels: {type: int, shape: n, init: "repeat(rng.integers(0, kinds, n // 50 + 1), 50)[:n]"}
      last: {type: int, shape: kinds, init: zeros}
      area: {type: int, shape: kinds, init: zeros}
    expect:
      area: bincount(labels, minlength=kinds)
      last: {call: last_places}
