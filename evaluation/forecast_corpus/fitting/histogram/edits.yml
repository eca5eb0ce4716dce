small:
  n: 262144
edits:
  skip-empty-bins:
    kind: neutral
    source:
      - old: atomic_add(&bins[bin], counts[bin]);
        new: |-
          if (counts[bin])
                      atomic_add(&bins[bin], counts[bin]);
  mask:
    kind: neutral
    source:
      - old: counts[pixels[i]]
        new: counts[pixels[i] & 255]
  global-bins:
    kind: planted
    cause: atomics
    at:
      - atomic_inc
    file: global_bins.cl
  four-at-once:
    kind: tuning
    source:
      - old: const uchar *
        new: const uchar4 *
      - old: |-
          i < n; i += get_global_size(0))
                  atomic_inc(&counts[pixels[i]]);
        new: |-
          i < n / 4; i += get_global_size(0)) {
                  uchar4 four = pixels[i];
                  atomic_inc(&counts[four.x]);
                  atomic_inc(&counts[four.y]);
                  atomic_inc(&counts[four.z]);
                  atomic_inc(&counts[four.w]);
              }
  two-pixels-each:
    kind: planted
    cause: atomics
    at:
      - atomic_add
    suite:
      - old: n // 64
        new: n // 2
  few-groups:
    kind: planted
    cause: parallelism
    suite:
      - old: n // 64
        new: n // 1024
  chunks:
    kind: planted
    cause: coalescing
    at:
      - atomic_inc
    source:
      - old: for (int i = get_global_id(0); i < n; i += get_global_size(0))
        new: |-
          int chunk = n / get_global_size(0), first = get_global_id(0) * chunk;
              for (int i = first; i < first + chunk; i++)
  groups-of-512:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 512'
