small:
  n: 1024
  size: 4096
edits:
  safe-middle:
    kind: neutral
    source:
      - old: (low + high) / 2
        new: low + (high - low) / 2
  groups-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  scattered-queries:
    kind: planted
    cause: coalescing
    at:
      - sorted[middle]
    source:
      - old: int i = get_global_id(0);
        new: int i = (get_global_id(0) * 40503) & (get_global_size(0) - 1);
  long-bounds:
    kind: planted
    cause: instructions
    at:
      - middle
      - while
    source:
      - old: int low = 0
        new: long low = 0
      - old: int middle
        new: long middle
  branchless:
    kind: tuning
    source:
      - old: |-
          int low = 0, high = size;
              while (low < high) {
                  int middle = (low + high) / 2;
                  if (sorted[middle] < query)
                      low = middle + 1;
                  else
                      high = middle;
              }
        new: |-
          int low = 0;
              for (int span = size / 2; span > 0; span /= 2)
                  low += sorted[low + span - 1] < query ? span : 0;
              low += sorted[low] < query;
  linear-finish:
    kind: tuning
    source:
      - old: while (low < high) {
        new: while (high - low > 64) {
      - old: places[i] = low;
        new: |-
          while (low < high && sorted[low] < query)
                  low++;
              places[i] = low;
  groups-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 32'
