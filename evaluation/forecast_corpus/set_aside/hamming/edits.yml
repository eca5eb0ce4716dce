small:
  n: 512
edits:
  paired-sums:
    kind: neutral
    source:
      - old: bits.x + bits.y + bits.z + bits.w
        new: (bits.x + bits.y) + (bits.z + bits.w)
  groups-of-256:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 256'
  no-tile:
    kind: tuning
    source:
      - old: mine ^ tile[j]
        new: mine ^ codes[first + j]
      - old: |2
                  tile[lid] = codes[first + lid];
        new: ''
      - old: |2
                  barrier(CLK_LOCAL_MEM_FENCE);
        new: ''
  unroll-2:
    kind: tuning
    source:
      - old: for (int j
        new: |-
          #pragma unroll 2
                  for (int j
  staggered:
    kind: planted
    cause: bank-conflicts
    at:
      - tile[(j
    source:
      - old: tile[j]
        new: tile[(j + 8 * lid) & (GROUP - 1)]
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 128'
        new: 'group: 16'
  bit-by-bit:
    kind: planted
    cause: instructions
    at:
      - bits +=
      - for (int b
    source:
      - old: uint4 bits = popcount(mine ^ tile[j]);
        new: |-
          uint4 bits = 0, differ = mine ^ tile[j];
                      for (int b = 0; b < 32; b++)
                          bits += differ >> b & 1;
