small:
  n: 65536
edits:
  clamped-value:
    kind: neutral
    source:
      - old: '[values[i]]'
        new: '[min(max(values[i], 0), BINS - 1)]'
  read-only-load:
    kind: neutral
    source:
      - old: values[i]
        new: __ldg(values + i)
  global-counts:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    file: global_counts.cu
  copy-each-warp:
    kind: tuning
    suite:
      - old: 'copies: 1'
        new: 'copies: 8'
  many-blocks:
    kind: planted
    cause: atomics
    at:
      - atomicAdd(&counts
    suite:
      - old: 'groups: 1024'
        new: 'groups: 16384'
  few-blocks:
    kind: planted
    cause: parallelism
    suite:
      - old: 'groups: 1024'
        new: 'groups: 64'
  large-blocks:
    kind: tuning
    suite:
      - old: 'groups: 1024'
        new: 'groups: 256'
      - old: 'local: 256'
        new: 'local: 1024'
