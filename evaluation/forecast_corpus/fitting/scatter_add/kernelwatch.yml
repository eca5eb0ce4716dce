version: 1
benchmarks:
  scatter_add:
    source: scatter_add.cu
    kernel: scatter_add
    params: {edges: 2**20, nodes: 2**15, width: 16}
    defines: {WIDTH: width}
    global: edges * width
    local: 256
    args:
      messages: {type: float, shape: [edges, width], init: uniform}
      targets: {type: int, shape: edges, init: "sort(integers(0, nodes))"}
      sums: {type: float, shape: [nodes, width], init: zeros}
    expect:
      sums: {want: "transpose([bincount(targets, column, nodes) for column in messages.T])", rtol: 1e-4}
