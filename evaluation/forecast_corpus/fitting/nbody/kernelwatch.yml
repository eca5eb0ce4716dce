version: 1
hooks: reference.py
benchmarks:
  nbody:
    source: nbody.cl
    kernel: forces
    params: {n: 16384, group: 128}
    defines: {GROUP: group}
    global: n
    local: group
    args:
      bodies: {type: float4, shape: n, init: uniform}
      pull: {like: bodies}
    expect:
      pull: {got: "pull[::128, :3]", call: some_forces, rtol: 2e-3}
