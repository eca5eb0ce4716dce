# A suite to copy from. Every case is checked, states its work and has a NumPy baseline.
#
# A CPU wants few, long work-items and its widest vectors; a GPU wants many short ones. So each benchmark
# takes its shape from `device`, and keeps its name on both. `&name`, `*name` and `<<` are YAML's own reuse.
version: 1
hooks: full.py

benchmarks:
  # One kernel over a range of sizes: from the cost of a launch, through the caches, out to memory.
  add: &elementwise
    source: kernels/elementwise.cl
    kernel: add
    params: &device
      cpu: device.type == 'cpu'
      width: max(device.native_vector_width_float, 4)
      streams: 4 if cpu else 1
      group: 1 if cpu else 256
    defines:
      <<: &vectors {WIDTH: "{width}", STREAMS: "{streams}"}
      PAST_CACHE: int(cpu and 4 * n > device.global_mem_cache_size)
    matrix: &sizes {n: "2 ** arange(10, 27, 2)"}
    where: &fits 12 * n <= device.max_mem_alloc_size
    global: n // width // streams
    local: 16 if cpu else 256
    args:
      x: &signed {type: float, shape: n, init: "uniform(-4, 4)"}
      y: *signed
      out: {like: x}
    expect: {out: x + y}
    work: {bytes: 12 * n, flops: n}
    baseline: x + y

  multiply:
    <<: *elementwise
    kernel: multiply
    expect: {out: x * y}
    baseline: x * y

  triad:
    <<: *elementwise
    kernel: triad
    args: {x: *signed, y: *signed, out: {like: x}, a: 3.0}
    expect: {out: x + a * y}
    work: {bytes: 12 * n, flops: 2 * n}
    baseline: x + a * y

  relu: &activation
    <<: *elementwise
    kernel: relu
    args: {x: *signed, out: {like: x}}
    expect: {out: "maximum(x, 0)"}
    work: {bytes: 8 * n}
    baseline: maximum(x, 0)

  sigmoid:
    <<: *activation
    kernel: sigmoid
    expect: {out: 1 / (1 + exp(-x))}
    baseline: 1 / (1 + exp(-x))

  # Local memory, and an output that is folded before it is checked.
  reduce:
    source: kernels/reduce.cl
    kernel: reduce
    params: {<<: *device, streams: 4, parts: "max(n // 2**14, 1)"}
    defines: *vectors
    matrix: *sizes
    where: *fits
    groups: parts
    local: group
    args:
      # Small whole numbers and no zeros: the sum is exact, and one lost element shows.
      values: {type: float, shape: n, init: "integers(1, 100)"}
      partial: {type: float, shape: parts}
      scratch: {local: float, shape: group}
    expect:
      total: {got: "sum(partial, dtype=float64)", want: "sum(values, dtype=float64)", rtol: 0, atol: 0}
    work: {bytes: 4 * n, flops: n}
    baseline: values.sum()

  # A source file for each kind of device.
  matmul:
    source: kernels/matmul_{kind}.cl
    kernel: matmul
    params: {<<: *device, kind: "'cpu' if cpu else 'gpu'"}
    defines:
      WIDTH: "{width}"
      DEPTH: "{16 if device.local_mem_size >= 48 * 1024 else 8}"
    matrix: {n: [256, 512, 1024, 2048, 4096, 8192]}
    where: n <= 2048 or not cpu
    groups: "[n // 256] * 2 if cpu else [n // 128] * 2"
    local: "[1, 1] if cpu else [16, 16]"
    args:
      a: &matrix {type: float, shape: [n, n], init: "integers(-8, 9)"}
      b: *matrix
      c: {like: a}
    expect: {c: {want: a @ b, rtol: 0, atol: 0}}
    work: {bytes: 12 * n**2, flops: 2 * n**3}
    baseline: a @ b

  # A tuning matrix: the report names the best work-group for each size.
  transpose:
    source: kernels/transpose.cl
    kernel: transpose
    matrix: {n: [1024, 4096], tile: [[4, 16], [8, 8], [16, 16]]}
    global: [n // 4, n // 4]
    local: tile
    args:
      matrix: {type: float, shape: [n, n], init: uniform}
      out: {like: matrix}
    expect: {out: {want: matrix.T, rtol: 0, atol: 0}}
    work: {bytes: 8 * n**2}
    baseline: ascontiguousarray(matrix.T)

  # A loop of launches over two buffers, with a hook as the reference.
  stencil:
    source: kernels/stencil.cl
    params: {rate: 0.2, passes: 4}
    matrix: {n: [1024, 4096]}
    data:
      old: {type: float, shape: [n, n], init: uniform}
      new: {like: old}
    steps:
      - repeat: passes
        steps:
          - {kernel: diffuse, global: [n // 4, n], local: [256, 1]}
          - swap: [old, new]
    expect: {old: {call: diffuse}}
    work: {bytes: 8 * n**2 * passes, flops: 7 * n**2 * passes}
    baseline: {call: diffuse}

  # Two kernels in a row. Integers are checked exactly.
  scan:
    source: kernels/scan.cl
    params: &stretches {<<: *device, parts: "64 if cpu else min(n // 2**12, 1024)"}
    defines: {GROUP: "{group}"}
    matrix: &large {n: [2**20, 2**24]}
    data:
      values: {type: uint, shape: n, init: "integers(1, 100)"}
      totals: {type: uint, shape: parts}
      out: {like: values}
    steps:
      - {kernel: sum_stretches, groups: parts, local: group}
      - {kernel: scan_stretches, groups: parts, local: group}
    expect: {out: "cumsum(values, dtype=uint32)"}
    work: {bytes: 12 * n}
    baseline: cumsum(values, dtype=uint32)

  # Atomics on a buffer that is put back to zero between samples.
  histogram:
    source: kernels/histogram.cl
    kernel: histogram
    params: *stretches
    defines: {GROUP: "{group}"}
    matrix: *large
    groups: parts
    local: group
    args:
      bytes: {type: uchar, shape: n, init: "integers(0, 256)"}
      counts: {type: uint, shape: 256, init: zeros}
    expect: {counts: "bincount(bytes, minlength=256)"}
    work: {bytes: n}
    baseline: bincount(bytes, minlength=256)

  # Arrays that depend on each other come from one hook.
  spmv:
    source: kernels/spmv.cl
    kernel: spmv
    params: {<<: *device, per_row: 16, lanes: 1 if cpu else 4}
    defines: {LANES: "{lanes}"}
    matrix: {rows: [2**16, 2**20]}
    inputs: {call: banded_matrix}
    global: rows * lanes
    local: 256
    args:
      y: {type: float, shape: rows}
      scratch: {local: float, shape: 256}
    expect: {y: "add.reduceat(entries * x[columns], starts[:-1])"}
    work: {bytes: rows * (8 * per_row + 12), flops: 2 * rows * per_row}
    baseline: add.reduceat(entries * x[columns], starts[:-1])

  # Bound by arithmetic. Long sums of approximate square roots need a tolerance of their own.
  nbody:
    source: kernels/nbody.cl
    kernel: nbody
    params: {<<: *device, slices: 1 if cpu else 32, softening: 0.01}
    defines: {WIDTH: "{width}"}
    matrix: {n: [2**10, 2**12, 2**14]}
    where: n <= 2**12 or not cpu
    global: [n // width, slices]
    local: [1 if cpu else 128, 1]
    args:
      bodies: {type: float, shape: [4, n], init: "uniform(1, 2)"}
      pull: {type: float, shape: [slices, 3, n]}
    expect: {pull: {got: pull.sum(0), call: gravity, rtol: 1e-4, atol: 0.1}}
    work: {flops: 20 * n**2}
    baseline: {call: gravity}
