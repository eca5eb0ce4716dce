version: 1
hooks: reference.py
benchmarks:
  wave:
    source: wave.cu
    kernel: wave
    params: {n: 4096}
    global: [n, n]
    local: [32, 8]
    args:
      now: {type: float, shape: [n + 8, n + 8], init: uniform}
      before: {type: float, shape: [n, n], init: uniform}
      after: {like: before}
    expect:
      after: {call: stepped, atol: 1e-4}
