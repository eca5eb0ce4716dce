version: 1
hooks: reference.py
benchmarks:
  collide:
    source: collide.cl
    kernel: collide
    params: {n: 2**21, group: 128}
    global: n
    local: group
    args:
      before: {type: float, shape: [9, n], init: "uniform(0.5, 1)"}
      after: {like: before}
    expect:
      after: {call: collided, rtol: 1e-4}
