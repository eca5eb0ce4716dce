version: 1
benchmarks:
  grey:
    source: grey.cl
    kernel: grey
    params: {n: 2**24}
    global: n
    local: 256
    args:
      rgba: {type: uchar, shape: [n, 4], init: "integers(0, 256)"}
      out: {type: uchar, shape: n}
    expect:
      out: {want: "rgba @ float32([0.299, 0.587, 0.114, 0])", atol: 1.5}
