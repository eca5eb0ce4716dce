small:
  n: 1024
edits:
  blocks-of-512:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 512'
  quarter:
    kind: neutral
    source:
      - old: 0.25f * (row
        new: (row
      - old: p.w);
        new: p.w) / 4;
  no-copy:
    kind: tuning
    source:
      - old: row = near[
        new: row = matrices[
      - old: |2
              for (int e = threadIdx.x; e < 64 * 3; e += blockDim.x)
                  near[e] = matrices[e];
              __syncthreads();
        new: ''
  blocks-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  not-unrolled:
    kind: planted
    cause: spills
    at:
      - chosen[
      - sums[
    source:
      - old: '#pragma unroll'
        new: '#pragma unroll 1'
  bones-far-apart:
    kind: planted
    cause: bank-conflicts
    at:
      - near[
    source:
      - old: near[64 * 3];
        new: near[64 * 8];
      - old: near[e]
        new: near[e / 3 * 8 + e % 3]
      - old: chosen[b] * 3
        new: chosen[b] * 8
  double-quarter:
    kind: planted
    cause: fp64
    at:
      - 0.25 *
    source:
      - old: 0.25f *
        new: 0.25 *
