small:
  n: 65536
edits:
  halved:
    kind: neutral
    source:
      - old: 0.5f * (even + odd)
        new: (even + odd) / 2
  groups-of-512:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 512'
  pairs:
    kind: tuning
    source:
      - old: float even = signal[2 * i], odd = signal[2 * i + 1];
        new: |-
          float2 both = ((__global const float2 *)signal)[i];
              float even = both.x, odd = both.y;
  groups-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  interleaved:
    kind: planted
    cause: coalescing
    at:
      - signal[
      - means[
      - details[
    source:
      - old: i = get_global_id(0)
        new: i = get_global_id(0) % 32 * (pairs / 32) + get_global_id(0) / 32
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 256'
        new: 'group: 16'
  adds-to-details:
    kind: planted
    cause: memory-traffic
    at:
      - details[
    source:
      - old: details[pairs + i] =
        new: details[pairs + i] +=
