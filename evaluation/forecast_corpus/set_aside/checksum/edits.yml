small:
  n: 1024
edits:
  cast:
    kind: neutral
    source:
      - old: sum & 255
        new: (uchar)sum
  groups-of-512:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 512'
  global-table:
    kind: tuning
    source:
      - old: near[sum
        new: table[sum
  groups-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  spread-table:
    kind: planted
    cause: bank-conflicts
    at:
      - near[
    source:
      - old: near[256]
        new: near[256 * 8]
      - old: near[i]
        new: near[i * 8]
      - old: near[sum & 255]
        new: near[(sum & 255) * 8]
  one-item-copies:
    kind: planted
    cause: instructions
    at:
      - near[i]
      - for (int i
    source:
      - old: for (int i = get_local_id(0); i < 256; i += get_local_size(0))
        new: for (int i = 0; i < 256; i++)
  large-scratch:
    kind: planted
    cause: occupancy
    at:
      - near[
    source:
      - old: near[256]
        new: near[12000]
    suite:
      - old: 'group: 256'
        new: 'group: 128'
