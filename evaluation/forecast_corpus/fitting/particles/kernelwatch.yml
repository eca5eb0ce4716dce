version: 1
benchmarks:
  particles:
    source: particles.cl
    kernel: advance
    params: {n: 2**21, fields: 16}
    defines: {FIELDS: fields}
    global: n
    local: 256
    args:
      dt: 0.125
      state: {type: float, shape: n * fields, init: uniform}
    expect:
      positions: {got: "state.reshape(fields, n)[:3]", want: "state.reshape(fields, n)[:3] + dt * state.reshape(fields, n)[3:6]"}
