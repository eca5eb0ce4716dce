small:
  n: 524288
edits:
  branch:
    kind: neutral
    source:
      - old: mine += values[i] > limit;
        new: |-
          if (values[i] > limit)
                      mine++;
  compare-roots:
    kind: neutral
    source:
      - old: values[i] > limit
        new: values[i] > limit && native_sqrt(values[i]) > 0.1f
  atomic-each-hit:
    kind: planted
    cause: atomics
    at:
      - atomic_inc
    file: atomic_each_hit.cl
  atomic-each-item:
    kind: tuning
    file: atomic_each_item.cl
  one-value-each:
    kind: tuning
    suite:
      - old: 'items: n // 32'
        new: 'items: n'
  few-groups:
    kind: planted
    cause: parallelism
    suite:
      - old: 'items: n // 32'
        new: 'items: n // 2048'
  sixteen-launches:
    kind: planted
    cause: launches
    source:
      - old: float limit, int n)
        new: float limit, int n, int part)
      - old: int i = get_global_id(0); i < n;
        new: int i = part * (n / 16) + get_global_id(0); i < (part + 1) * (n / 16);
    suite:
      - old: '- {kernel: count_above, global: items, local: 256}'
        new: |-
          - repeat: 16
                  index: part
                  steps:
                    - {kernel: count_above, global: items, local: 256}
