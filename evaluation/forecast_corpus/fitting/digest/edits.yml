small:
  n: 1024
edits:
  built-in-rotate:
    kind: neutral
    source:
      - old: (value << bits) | (value >> (32 - bits))
        new: rotate(value, bits)
  groups-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  reversed-items:
    kind: neutral
    source:
      - old: int i = get_global_id(0);
        new: int i = get_global_size(0) - 1 - get_global_id(0);
  rolled-words:
    kind: planted
    cause: spills
    at:
      - state[w], 13
      - += hash
      - uint state
    source:
      - old: '#pragma unroll'
        new: '#pragma unroll 1'
  runtime-modulus:
    kind: tuning
    base: rolled-words
    source:
      - old: '% 8]'
        new: '% words]'
  state-in-local-memory:
    kind: planted
    cause: shared-traffic
    at:
      - hash = turn
      - += hash
    source:
      - old: uint state[8];
        new: volatile __local uint states[8][256];
      - old: state[w]
        new: states[w][get_local_id(0)]
      - old: state[(w + 3) % 8]
        new: states[(w + 3) % 8][get_local_id(0)]
  item-major-state:
    kind: planted
    cause: bank-conflicts
    base: state-in-local-memory
    at:
      - hash = turn
      - += hash
    source:
      - old: states[8][256]
        new: states[256][8]
      - old: states[w][get_local_id(0)]
        new: states[get_local_id(0)][w]
      - old: states[(w + 3) % 8][get_local_id(0)]
        new: states[get_local_id(0)][(w + 3) % 8]
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 16'
