small:
  n: 16384
edits:
  floor:
    kind: neutral
    source:
      - old: x = p.x, y = p.y
        new: x = floorf(p.x), y = floorf(p.y)
  blocks-of-128:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 128'
  eight-each:
    kind: tuning
    suite:
      - old: 'items: n'
        new: 'items: n // 8'
  blocks-of-1024:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 1024'
  swap-loop:
    kind: planted
    cause: atomics
    at:
      - atomicCAS
    source:
      - old: atomicAdd(
        new: add(
      - old: // Cloud
        new: |-
          __device__ void add(float *sum, float more) {
              int seen = __float_as_int(*sum), old;
              do {
                  old = seen;
                  seen = atomicCAS((int *)sum, old, __float_as_int(__int_as_float(old) + more));
              } while (seen != old);
          }

          // Cloud
  few-blocks:
    kind: planted
    cause: parallelism
    suite:
      - old: 'items: n'
        new: 'items: 2048'
  in-two-halves:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    source:
      - old: atomicAdd(corner
        new: |-
          for (int k = 0; k < 2; k++)
                      atomicAdd(corner
      - old: ', (1 - right)'
        new: ', 0.5f * (1 - right)'
      - old: ', right *'
        new: ', 0.5f * right *'
