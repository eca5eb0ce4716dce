# What a device can do at best. read, triad, cache, fp32 and fp64 are the ceilings behind every share of peak.
version: 1

benchmarks:
  triad:
    source: kernels/elementwise.cl
    kernel: triad
    params: &memory
      cpu: device.type == 'cpu'
      width: max(device.native_vector_width_float, 4)
      # The bytes in all of a case's buffers. GPU drivers report a fraction of their cache, and on a GPU
      # it takes this much to make the launch's own cost small.
      wanted: max(6 * device.global_mem_cache_size, 2**27 if cpu else 3 * 2**29)
      mebibytes: int(min(wanted, device.max_mem_alloc_size / 2, device.global_mem_size / 4)) // 2**20
      n: mebibytes // 3 * 2**18
      streams: 4 if cpu else 1
    defines:
      <<: &vectors {WIDTH: "{width}", STREAMS: "{streams}"}
      PAST_CACHE: int(cpu)
    global: n // width // streams
    local: 16 if cpu else 256
    args:
      x: {type: float, shape: n, init: uniform}
      y: {like: x, init: ones}
      out: {like: x}
      a: 3.0
    expect: {out: x + a}
    work: {bytes: 12 * n}
    budget: 0.3

  read:
    source: kernels/reduce.cl
    kernel: reduce
    params:
      <<: *memory
      n: mebibytes * 2**18
      streams: 4
      group: 1 if cpu else 256
      parts: n // (2**18 if cpu else 2**13)
    defines: *vectors
    groups: parts
    local: group
    args:
      values: {type: float, shape: n, init: ones}
      partial: {type: float, shape: parts}
      scratch: {local: float, shape: group}
    expect:
      partial: {want: "full(parts, n // parts)", rtol: 0, atol: 0}
    work: {bytes: 4 * n}
    budget: 0.3

  cache:
    source: kernels/reread.cl
    kernel: reread
    matrix: {kibibytes: [256, 1024, 4096, 16384]}
    where: kibibytes * 2**10 <= device.last_level_cache_size // 2
    params:
      cpu: device.type == 'cpu'
      width: max(device.native_vector_width_float, 4)
      group: 1 if cpu else 256
      stretch: 2**14
      stretches: kibibytes * 2**10 // (4 * stretch)
      parts: device.max_compute_units * 2**8 if cpu else 2**14
    defines: {WIDTH: "{width}", STRETCH: "{stretch}"}
    groups: parts
    local: group
    args:
      values: {type: float, shape: stretches * stretch, init: ones}
      sums: {type: float, shape: parts, init: zeros}
      each: stretch / group / width
    expect: {sums: 1}
    work: {bytes: 4 * parts * stretch}
    budget: 0.1

  fp32: &arithmetic
    source: kernels/arithmetic.cl
    kernel: arithmetic
    params: &chains
      real: float
      cpu: device.type == 'cpu'
      width: max(device.native_vector_width_float, 2)
      chains: 12
      steps: 4096
      n: device.max_compute_units * (256 if cpu else 8192)
    defines: {REAL: "{real}", WIDTH: "{width}", CHAINS: "{chains}"}
    global: n
    local: 1 if cpu else 256
    args:
      out: {type: "{real}", shape: n * width, init: "integers(0, 100)"}
      a: 1.0
      b: 1.0
    expect:
      out: {want: chains * (out + steps) + sum(arange(chains)), rtol: 0, atol: 0}
    work: {flops: 2 * n * width * chains * steps}
    budget: 0.15

  fp64:
    <<: *arithmetic
    requires: [fp64]
    params:
      <<: *chains
      real: double
      width: max(device.native_vector_width_double, 2)
      steps: 1024

  upload: &transfer
    params: {n: 2**24}
    data: {x: {type: float, shape: n, init: uniform}}
    steps: [{upload: x}]
    expect: {x: x}
    work: {bytes: 4 * n}
    budget: 0.3
  upload_pinned: {<<: *transfer, steps: [{upload: x, pinned: true}]}
  download: {<<: *transfer, steps: [{download: x}]}
  download_pinned: {<<: *transfer, steps: [{download: x, pinned: true}]}

  # The least time that the device's clock gives any kernel.
  launch:
    source: kernels/tick.cl
    kernel: tick
    global: 1
    local: 1
    args: &count {count: {type: int, shape: 1, init: zeros}}
    expect: {count: count + 1}
    budget: 0.15

  # Its wall time is what a hundred launches cost the host.
  launch_100:
    source: kernels/tick.cl
    data: *count
    steps: [{repeat: 100, steps: [{kernel: tick, global: 1, local: 1}]}]
    expect: {count: count + 100}
    budget: 0.15
