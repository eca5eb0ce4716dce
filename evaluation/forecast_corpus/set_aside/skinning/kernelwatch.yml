version: 1
hooks: reference.py
benchmarks:
  skinning:
    source: skinning.cu
    kernel: skinning
    params: {n: 2**21, group: 256}
    global: n
    local: group
    args:
      rest: {type: float4, shape: n, init: uniform}
      bones: {type: uchar4, shape: n, init: "(arange(n)[:, None] // 4096 + integers(0, 6)) % 64"}
      matrices: {type: float4, shape: [64, 3], init: uniform}
      moved: {like: rest}
    expect:
      moved: {got: "moved[:, :3]", call: skinned, rtol: 1e-4}
