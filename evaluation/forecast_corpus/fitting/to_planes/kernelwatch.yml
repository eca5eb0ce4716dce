version: 1
benchmarks:
  to_planes:
    source: to_planes.cu
    kernel: to_planes
    params: {pixels: 2**18, channels: 64}
    defines: {CHANNELS: channels}
    groups: pixels // 32
    local: 256
    args:
      in: {type: float, shape: [pixels, channels], init: uniform}
      out: {type: float, shape: [channels, pixels]}
    expect: {out: in_.T}
