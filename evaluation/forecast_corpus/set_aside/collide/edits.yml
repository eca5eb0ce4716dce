small:
  n: 1024
edits:
  mix:
    kind: neutral
    source:
      - old: f[q] + 0.6f * (calm - f[q])
        new: mix(f[q], calm, 0.6f)
  groups-of-256:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 256'
  groups-of-1024:
    kind: tuning
    suite:
      - old: 'group: 128'
        new: 'group: 1024'
  read-again:
    kind: tuning
    source:
      - old: f[q] + 0.6f * (calm - f[q])
        new: 0.4f * before[q * n + cell] + 0.6f * calm
  not-unrolled:
    kind: planted
    cause: spills
    at:
      - f[
    source:
      - old: '#pragma unroll'
        new: '#pragma unroll 1'
  pow:
    kind: planted
    cause: special-functions
    at:
      - pow(
    source:
      - old: along * along
        new: pow(fabs(along), 2.0f)
  scattered-cells:
    kind: planted
    cause: coalescing
    at:
      - before[
      - after[
    source:
      - old: cell = get_global_id(0)
        new: cell = get_global_id(0) % 8 * (n / 8) + get_global_id(0) / 8
