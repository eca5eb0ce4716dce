small:
  n: 1024
edits:
  halve:
    kind: neutral
    source:
      - old: value >> 1
        new: value / 2
  groups-of-256:
    kind: neutral
    suite:
      - old: 'local: 128'
        new: 'local: 256'
  narrow:
    kind: tuning
    source:
      - old: ulong value
        new: uint value
  strip-zeros:
    kind: tuning
    base: narrow
    source:
      - old: |-
          value = value & 1 ? 3 * value + 1 : value >> 1;
                  count++;
        new: |-
          if (value & 1) {
                      value = 3 * value + 1;
                      count++;
                  }
                  int zeros = 31 - clz(value & -value);
                  value >>= zeros;
                  count += zeros;
  count-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - lengths[i]++
    source:
      - old: __global int *lengths
        new: volatile __global int *lengths
      - old: int count = 0;
        new: lengths[i] = 0;
      - old: count++;
        new: lengths[i]++;
      - old: |-
          }
              lengths[i] = count;
        new: '}'
  runtime-divisor:
    kind: planted
    cause: division
    at:
      - value % two
    source:
      - old: __global int *lengths
        new: __global int *lengths, uint two
      - old: 'value & 1 ? 3 * value + 1 : value >> 1'
        new: 'value % two ? 3 * value + 1 : value / two'
    suite:
      - old: '{n: 2**20}'
        new: '{n: 2**20, two: 2}'
  groups-of-8:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 128'
        new: 'local: 8'
