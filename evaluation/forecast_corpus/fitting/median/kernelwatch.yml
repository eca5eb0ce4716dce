version: 1
benchmarks:
  median:
    source: median.cl
    kernel: median
    params: {n: 2048}
    global: [n, n]
    local: [32, 8]
    args:
      in: {type: float, shape: [n + 2, n + 2], init: uniform}
      out: {type: float, shape: [n, n]}
    expect:
      out: {got: "out[::16]", want: "median(lib.stride_tricks.sliding_window_view(in_, (3, 3))[::16], axis=(2, 3))"}
