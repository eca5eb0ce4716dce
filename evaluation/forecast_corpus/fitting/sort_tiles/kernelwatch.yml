version: 1
benchmarks:
  sort_tiles:
    source: sort_tiles.cu
    kernel: sort_tiles
    params: {n: 2**21, tile: 512}
    defines: {TILE: tile}
    groups: n // tile
    local: 256
    args:
      in: {type: int, shape: n, init: "integers(0, 2**30)"}
      out: {like: in}
    expect:
      out: sort(in_.reshape(-1, tile))
