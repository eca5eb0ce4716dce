version: 1
hooks: reference.py
benchmarks:
  thomas:
    source: thomas.cl
    kernel: thomas
    params: {n: 2**18, size: 32, group: 128}
    defines: {SIZE: size}
    global: n
    local: group
    args:
      diagonal: {type: float, shape: [size, n], init: "uniform(3, 4)"}
      right: {type: float, shape: [size, n], init: "uniform(1, 2)"}
      x: {like: right}
    expect:
      x: {call: solved, rtol: 1e-4}
