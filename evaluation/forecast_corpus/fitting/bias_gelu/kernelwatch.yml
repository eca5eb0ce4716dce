version: 1
benchmarks:
  bias_gelu:
    source: bias_gelu.cu
    params: {rows: 8192, cols: 3072, n: rows * cols}
    data:
      in: {type: float, shape: [rows, cols], init: normal}
      bias: {type: float, shape: cols, init: normal}
      out: {like: in}
    steps:
      - {kernel: bias_gelu, global: n, local: 256}
    expect:
      out: {want: "(lambda x: 0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x * x * x))))(in_ + bias)", rtol: 1e-3, atol: 2e-3}
