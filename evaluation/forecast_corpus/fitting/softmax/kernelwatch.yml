version: 1
benchmarks:
  softmax:
    source: softmax.cu
    kernel: softmax
    params: {rows: 2**15, cols: 512}
    global: rows * 32
    local: 128
    args:
      in: {type: float, shape: [rows, cols], init: normal}
      out: {like: in}
    expect:
      out: {want: "exp(in_) / exp(in_).sum(axis=1, keepdims=True)", rtol: 1e-4}
