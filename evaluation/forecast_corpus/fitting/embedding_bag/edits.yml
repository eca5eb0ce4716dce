small:
  bags: 64
  words: 1024
edits:
  long-offset:
    kind: neutral
    source:
      - old: table[ids
        new: table[(size_t)ids
  blocks-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  bag-minor:
    kind: planted
    cause: coalescing
    at:
      - sum +=
    source:
      - old: bag = id / width, column = id % width
        new: bag = id % bags, column = id / bags
  no-unrolling:
    kind: tuning
    source:
      - old: for (int k
        new: |-
          #pragma unroll 1
              for (int k
  atomic-sums:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    source:
      - old: float sum = 0.0f;
        new: out[bag * width + column] = 0.0f;
      - old: |-
          sum += table[ids[bag * SIZE + k] * width + column];
              out[bag * width + column] = sum;
        new: atomicAdd(&out[bag * width + column], table[ids[bag * SIZE + k] * width + column]);
  float2:
    kind: tuning
    source:
      - old: const float *table, const int *ids, float *out, int width, int bags) {
        new: |-
          const float2 *table, const int *ids, float2 *out, int width, int bags) {
              width /= 2;
      - old: float sum = 0.0f;
        new: float2 sum = {};
      - old: |-
          k++)
                  sum += table[ids[bag * SIZE + k] * width + column];
        new: |-
          k++) {
                  float2 pair = table[ids[bag * SIZE + k] * width + column];
                  sum.x += pair.x;
                  sum.y += pair.y;
              }
    suite:
      - old: 'global: bags * width'
        new: 'global: bags * width // 2'
  blocks-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 16'
