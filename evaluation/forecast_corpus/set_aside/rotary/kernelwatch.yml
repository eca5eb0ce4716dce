version: 1
benchmarks:
  rotary:
    source: rotary.cu
    kernel: rotary
    params: {tokens: 4096, heads: 32, pairs: 64, group: 256}
    defines: {PAIRS: pairs}
    groups: tokens
    local: group
    args:
      in: {type: float2, shape: [tokens, heads, pairs], init: normal}
      turns: {type: float2, shape: [tokens, 1, pairs], init: "uniform(-1, 1)"}
      out: {like: in}
    expect:
      out: {want: "in_[..., :1] * turns + in_[..., 1:] * turns[..., ::-1] * [-1, 1]", atol: 1e-5}
