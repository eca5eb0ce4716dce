small:
  bits: 12
edits:
  conditionals:
    kind: neutral
    source:
      - old: min(a, b)
        new: 'a < b ? a : b'
      - old: max(a, b)
        new: 'a < b ? b : a'
  divide-index:
    kind: neutral
    source:
      - old: 2 * id - (id & (gap - 1))
        new: id / gap * 2 * gap + id % gap
  swap-if-needed:
    kind: tuning
    source:
      - old: |-
          keys[low] = min(a, b);
              keys[low + gap] = max(a, b);
        new: |-
          if (a > b) {
                  keys[low] = b;
                  keys[low + gap] = a;
              }
  item-per-key:
    kind: tuning
    source:
      - old: int low = 2 * id - (id & (gap - 1));
        new: |-
          if (id & gap)
                  return;
              int low = id;
    suite:
      - old: 'merge_step, global: n // 2'
        new: 'merge_step, global: n'
  groups-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256, args'
        new: 'local: 32, args'
  four-keys:
    kind: tuning
    source:
      - old: merge_step(__global uint *keys, int gap) {
        new: |-
          merge_step(__global uint4 *keys, int gap) {
              gap /= 4;
      - old: uint a =
        new: uint4 a =
    suite:
      - old: 'merge_step, global: n // 2'
        new: 'merge_step, global: n // 8'
  group-minor-items:
    kind: planted
    cause: coalescing
    at:
      - keys[low
    source:
      - old: int id = get_global_id(0);
        new: int id = get_local_id(0) * get_num_groups(0) + get_group_id(0);
