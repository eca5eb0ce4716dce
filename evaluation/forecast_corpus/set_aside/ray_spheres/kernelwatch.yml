version: 1
hooks: reference.py
benchmarks:
  ray_spheres:
    source: ray_spheres.cl
    kernel: trace
    params: {n: 1024, count: 128}
    global: [n, n]
    local: [16, 8]
    args:
      spheres: {type: float4, shape: count, init: "rng.uniform([-4, -4, 8, 0.2], [4, 4, 12, 0.6], (count, 4))"}
      depth: {type: float, shape: [n, n]}
    expect:
      # A ray that grazes a sphere may go either way.
      mean: {got: "mean(depth, dtype=float64)", call: mean_depth, rtol: 2e-3}
