version: 1
benchmarks:
  kmeans:
    source: kmeans.cl
    kernel: assign
    params: {n: 2**19, dims: 16, clusters: 32}
    defines: {DIMS: dims}
    global: n
    local: 256
    args:
      points: {type: float, shape: n * dims, init: uniform}
      centres: {type: float, shape: [clusters, dims], init: uniform}
      nearest: {type: float, shape: n}
    expect:
      nearest: {got: "nearest[::64]", want: "linalg.norm(points.reshape(dims, n).T[::64, None] - centres, axis=2).min(axis=1)", rtol: 1e-4}
