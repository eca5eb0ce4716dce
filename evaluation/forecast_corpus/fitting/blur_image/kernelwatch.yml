version: 1
hooks: reference.py
benchmarks:
  blur_image:
    source: blur_image.cl
    kernel: blur
    params: {n: 1536}
    global: [n, n]
    local: [16, 16]
    args:
      picture: {image: rgba, type: float, shape: [n, n], init: uniform}
      out: {type: float4, shape: [n, n]}
    expect:
      out: {call: blurred, rtol: 1e-3}
