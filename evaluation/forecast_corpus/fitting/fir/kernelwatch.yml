version: 1
benchmarks:
  fir:
    source: fir.cl
    kernel: fir
    params: {n: 2**22, count: 64, group: 128, each: 4}
    defines: {TAPS: count, GROUP: group, EACH: each}
    global: n // each
    local: group
    args:
      signal: {type: float, shape: n + count, init: uniform}
      taps: {type: float, shape: count, init: uniform}
      out: {type: float, shape: n}
    expect:
      out: {want: "correlate(signal, taps)[:n]", rtol: 1e-4}
