small:
  n: 4096
edits:
  read-only-load:
    kind: neutral
    source:
      - old: in[first + e]
        new: __ldg(in + first + e)
  blocks-backwards:
    kind: neutral
    source:
      - old: blockIdx.x * TILE
        new: (gridDim.x - 1 - blockIdx.x) * TILE
  divide-index:
    kind: planted
    cause: division
    at:
      - int low
    source:
      - old: for (int run
        new: |-
          #pragma unroll 1
              for (int run
      - old: 2 * pair - (pair & (gap - 1))
        new: pair / gap * 2 * gap + pair % gap
  wide-slots:
    kind: planted
    cause: bank-conflicts
    at:
      - keys[4 * low]
      - keys[4 * (low
    source:
      - old: keys[TILE]
        new: keys[TILE * 4]
      - old: keys[e]
        new: keys[4 * e]
      - old: keys[low]
        new: keys[4 * low]
      - old: keys[low + gap]
        new: keys[4 * (low + gap)]
  blocks-of-64:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 64'
  idle-threads:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 1024'
  in-global-memory:
    kind: planted
    cause: memory-traffic
    at:
      - keys[low
    source:
      - old: __shared__ int keys[TILE];
        new: int *keys = out + blockIdx.x * TILE;
      - old: |-
          }
              __syncthreads();
              for (int e = t; e < TILE; e += blockDim.x)
                  out[first + e] = keys[e];
        new: '}'
