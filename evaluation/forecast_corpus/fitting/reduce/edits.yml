small:
  n: 65536
edits:
  shift:
    kind: neutral
    source:
      - old: gap /= 2
        new: gap >>= 1
  last-item-writes:
    kind: neutral
    source:
      - old: lid == 0
        new: lid == size - 1
  modulo:
    kind: planted
    cause: division
    at:
      - lid % (2
    source:
      - old: |-
          for (int gap = size / 2; gap > 0; gap /= 2) {
                  if (lid < gap)
        new: |-
          for (int gap = 1; gap < size; gap *= 2) {
                  if (lid % (2 * gap) == 0)
  strided-index:
    kind: planted
    cause: bank-conflicts
    at:
      - sums[at] +=
    source:
      - old: |-
          for (int gap = size / 2; gap > 0; gap /= 2) {
                  if (lid < gap)
                      sums[lid] += sums[lid + gap];
        new: |-
          for (int gap = 1; gap < size; gap *= 2) {
                  int at = 2 * gap * lid;
                  if (at < size)
                      sums[at] += sums[at + gap];
  sixteen-each:
    kind: tuning
    suite:
      - old: 'each: 2'
        new: 'each: 16'
  one-each:
    kind: tuning
    suite:
      - old: 'each: 2'
        new: 'each: 1'
  groups-of-1024:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 1024'
  neighbours:
    kind: planted
    cause: coalescing
    base: sixteen-each
    at:
      - sum += values
    source:
      - old: first + k * size + lid
        new: first + lid * EACH + k
  double-sum:
    kind: neutral
    base: sixteen-each
    source:
      - old: float sum = 0.0f
        new: double sum = 0.0
