version: 1
benchmarks:
  layernorm:
    source: layernorm.cu
    kernel: layernorm
    params: {rows: 4096, cols: 768, threads: 128}
    defines: {BLOCK: threads}
    groups: rows
    local: threads
    args:
      in: {type: float, shape: [rows, cols], init: normal}
      gain: {type: float, shape: cols, init: uniform}
      out: {like: in}
    expect:
      out: {want: "(in_ - in_.mean(axis=1, keepdims=True)) / sqrt(in_.var(axis=1, keepdims=True) + 1e-5) * gain", rtol: 1e-3}
