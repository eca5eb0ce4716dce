version: 1
benchmarks:
  dct:
    source: dct.cl
    kernel: dct
    params: {n: 2**17, each: 4}
    defines: {BLOCKS: each}
    global: 64 * n
    local: 64 * each
    args:
      blocks: {type: float, shape: [n, 8, 8], init: uniform}
      basis: {type: float, shape: [8, 8], init: "cos(pi * outer(arange(8), arange(8) + 0.5) / 8)"}
      out: {like: blocks}
    expect:
      out: {want: basis @ blocks @ basis.T, atol: 1e-3}
