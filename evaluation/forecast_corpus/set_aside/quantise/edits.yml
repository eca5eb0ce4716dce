small:
  count: 8
edits:
  rint:
    kind: neutral
    source:
      - old: convert_char_rte(
        new: (char)rint(
  shift:
    kind: neutral
    source:
      - old: gap /= 2
        new: gap >>= 1
  groups-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  groups-of-1024:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 1024'
  chunks:
    kind: planted
    cause: coalescing
    at:
      - rows[
      - bytes[
    source:
      - old: for (int c = lid; c < width; c += GROUP)
        new: for (int c = lid * (width / GROUP); c < (lid + 1) * (width / GROUP); c++)
  interleaved-tree:
    kind: planted
    cause: divergence
    at:
      - lid %
      - most[lid] = fmax
    source:
      - old: int gap = GROUP / 2; gap > 0; gap /= 2
        new: int gap = 1; gap < GROUP; gap *= 2
      - old: lid < gap
        new: lid % (2 * gap) == 0
  everyone-scans:
    kind: planted
    cause: shared-traffic
    at:
      - most[k]
    source:
      - old: float scale = 127.0f / most[0];
        new: |-
          for (int k = 0; k < GROUP; k++)
                  mine = fmax(mine, most[k]);
              float scale = 127.0f / mine;
