version: 1
benchmarks:
  max_pool:
    source: max_pool.cl
    kernel: max_pool
    params: {side: 128, count: 512}
    global: [side, side, count]
    local: [32, 4, 1]
    args:
      planes: {type: float, shape: [count, side, 2, side, 2], init: normal}
      pooled: {type: float, shape: [count, side, side]}
    expect:
      pooled: "maximum(maximum(planes[:, :, 0, :, 0], planes[:, :, 0, :, 1]), maximum(planes[:, :, 1, :, 0], planes[:, :, 1, :, 1]))"
