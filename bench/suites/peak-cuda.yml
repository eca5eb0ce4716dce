# What an NVIDIA GPU can do at best under CUDA: the ceilings behind a CUDA case's share of peak.
version: 1

benchmarks:
  triad:
    source: kernels/peak.cu
    kernel: triad
    params:
      # The bytes in all of a case's buffers. It takes this much to make the launch's own cost small.
      mebibytes: min(3 * 2**29, device.global_mem_size // 4) // 2**20
      n: mebibytes // 3 * 2**16
    global: n
    block: 256
    args:
      x: {shape: n, init: ones}
      y: {like: x, init: 2}
      out: {like: x}
      a: 3.0
    expect: {out: 7}
    work: {bytes: 48 * n}
    budget: 0.3

  read: &read
    source: kernels/peak.cu
    kernel: read<8>
    params:
      mebibytes: min(3 * 2**29, device.global_mem_size // 4) // 2**20
      stretch: 8 * 256 * 16
      blocks: mebibytes * 2**20 // stretch
      stretches: blocks
    grid: blocks
    block: 256
    args:
      values: {shape: stretches * stretch // 16, init: ones}
      right: {shape: blocks}
    expect: {right: 256}
    work: {bytes: blocks * stretch}
    budget: 0.3

  cache:
    <<: *read
    matrix: {kibibytes: [1024, 4096, 16384]}
    where: kibibytes * 2**10 <= device.last_level_cache_size // 2
    params:
      stretch: 8 * 256 * 16
      blocks: 2**15
      stretches: kibibytes * 2**10 // stretch
    budget: 0.15

  fp32: &arithmetic
    source: kernels/peak.cu
    kernel: arithmetic<{real}, {chains}>
    params: &chains {real: float, chains: 16, steps: 4096, n: device.max_compute_units * 16384}
    global: n
    block: 256
    args:
      out: {shape: n, init: "integers(0, 100)"}
      a: 1.0
      b: 1.0
    expect:
      out: {want: chains * (out + steps) + sum(arange(chains)), rtol: 0, atol: 0}
    work: {flops: 2 * n * chains * steps}
    budget: 0.15

  fp64:
    <<: *arithmetic
    params: {<<: *chains, real: double, steps: 1024}
