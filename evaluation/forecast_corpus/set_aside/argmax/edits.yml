small:
  rows: 128
edits:
  blocks-of-256:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 256'
  long-index:
    kind: neutral
    source:
      - old: row * width
        new: (size_t)row * width
  eight-lanes:
    kind: tuning
    suite:
      - old: 'lanes: 32'
        new: 'lanes: 8'
  rolled:
    kind: tuning
    source:
      - old: for (int c
        new: |-
          #pragma unroll 1
              for (int c
  thread-for-a-row:
    kind: planted
    cause: coalescing
    at:
      - scores[
    suite:
      - old: 'lanes: 32'
        new: 'lanes: 1'
  reads-the-best-again:
    kind: planted
    cause: memory-traffic
    at:
      - scores[row * width + place]
    source:
      - old: if (score > best)
        new: if (c == lane || score > scores[row * width + place])
  idle-shared-memory:
    kind: planted
    cause: occupancy
    suite:
      - old: 'local: group'
        new: |-
          local: group
              shared: 48000
