small:
  n: 65536
edits:
  groups-of-128:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 128'
  counted-from-zero:
    kind: neutral
    source:
      - old: for (int i = first; i < first + EACH; i++) {
        new: |-
          for (int k = 0; k < EACH; k++) {
                  int i = first + k;
  four-each:
    kind: tuning
    suite:
      - old: 'each: 8'
        new: 'each: 4'
  look-first:
    kind: tuning
    source:
      - old: '    atomic_max(last + label, first'
        new: |2-
              if (last[label] < first + EACH - 1)
                  atomic_max(last + label, first
  every-pixel:
    kind: planted
    cause: atomics
    at:
      - atomic_
    source:
      - old: here != label
        new: i > first
  long-chunks:
    kind: planted
    cause: coalescing
    at:
      - labels[
    suite:
      - old: 'each: 8'
        new: 'each: 64'
  groups-of-8:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 256'
        new: 'group: 8'
