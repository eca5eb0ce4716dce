version: 1
hooks: reference.py
benchmarks:
  deposit:
    source: deposit.cu
    kernel: deposit
    params: {n: 2**21, side: 512, items: n, group: 256}
    global: items
    local: group
    args:
      places: {type: float2, shape: n, init: "uniform(0, side - 1.01)"}
      grid: {type: float, shape: [side, side], init: zeros}
    expect:
      grid: {call: deposited, atol: 1e-3}
