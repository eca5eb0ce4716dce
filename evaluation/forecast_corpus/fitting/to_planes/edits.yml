small:
  pixels: 1024
edits:
  read-only-load:
    kind: neutral
    source:
      - old: in[first * CHANNELS + e]
        new: __ldg(in + first * CHANNELS + e)
  unsigned:
    kind: neutral
    source:
      - old: for (int e
        new: for (unsigned e
  no-padding:
    kind: planted
    cause: bank-conflicts
    at:
      - out[e / 32
    source:
      - old: CHANNELS + 1]
        new: CHANNELS]
  even-padding:
    kind: tuning
    source:
      - old: CHANNELS + 1]
        new: CHANNELS + 4]
  scattered-writes:
    kind: planted
    cause: coalescing
    at:
      - out[e
    file: scattered_writes.cu
  scattered-reads:
    kind: planted
    cause: coalescing
    at:
      - out[e
    file: scattered_reads.cu
  blocks-of-32:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 32'
  blocks-of-1024:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 1024'
