small:
  n: 4096
edits:
  taps-backwards:
    kind: neutral
    source:
      - old: for (int t = 0; t < TAPS; t++)
        new: for (int t = TAPS - 1; t >= 0; t--)
  groups-of-256:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 256'
  neighbouring-outputs:
    kind: planted
    cause: bank-conflicts
    at:
      - sum +=
    source:
      - old: e * GROUP + lid
        new: lid * EACH + e
  no-window:
    kind: tuning
    file: no_window.cl
  one-each:
    kind: tuning
    suite:
      - old: 'each: 4'
        new: 'each: 1'
  large-window:
    kind: tuning
    suite:
      - old: 'group: 128, each: 4'
        new: 'group: 32, each: 128'
  sum-in-local-memory:
    kind: planted
    cause: shared-traffic
    at:
      - sums[lid] +=
    source:
      - old: float sum = 0.0f;
        new: sums[lid] = 0.0f;
      - old: sum +=
        new: sums[lid] +=
      - old: = sum;
        new: = sums[lid];
      - old: int lid =
        new: |-
          volatile __local float sums[GROUP];
              int lid =
