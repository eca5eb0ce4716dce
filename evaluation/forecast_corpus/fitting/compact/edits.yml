small:
  n: 16384
edits:
  mask:
    kind: neutral
    source:
      - old: threadIdx.x % 32
        new: threadIdx.x & 31
  last-lane-adds:
    kind: neutral
    source:
      - old: lane == 0
        new: lane == 31
      - old: start, 0)
        new: start, 31)
  atomic-each-warp:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    file: atomic_each_warp.cu
  atomic-each-value:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    file: atomic_each_value.cu
  count-by-loop:
    kind: planted
    cause: instructions
    at:
      - int other
      - start += votes
    source:
      - old: |-
          if (value < limit)
                  kept[block_start + start + __popc(votes & ((1u << lane) - 1))] = value;
        new: |-
          #pragma unroll 1
              for (int other = 0; other < lane; other++)
                  start += votes >> other & 1;
              if (value < limit)
                  kept[block_start + start] = value;
  blocks-of-128:
    kind: tuning
    suite:
      - old: 'local: 512'
        new: 'local: 128'
  blocks-of-1024:
    kind: tuning
    suite:
      - old: 'local: 512'
        new: 'local: 1024'
