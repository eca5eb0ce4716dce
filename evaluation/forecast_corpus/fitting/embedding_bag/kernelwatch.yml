version: 1
benchmarks:
  embedding_bag:
    source: embedding_bag.cu
    kernel: embedding_bag
    params: {bags: 2**15, size: 16, width: 64, words: 2**19}
    defines: {SIZE: size}
    global: bags * width
    local: 256
    args:
      table: {type: float, shape: [words, width], init: uniform}
      ids: {type: int, shape: [bags, size], init: "integers(0, words)"}
      out: {type: float, shape: [bags, width]}
    expect:
      out: table[ids].sum(axis=1)
