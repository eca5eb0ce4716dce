small:
  tokens: 4
edits:
  mask:
    kind: neutral
    source:
      - old: e % PAIRS
        new: (e & PAIRS - 1)
  read-only:
    kind: neutral
    source:
      - old: = turns[token * PAIRS + e % PAIRS]
        new: = __ldg(&turns[token * PAIRS + e % PAIRS])
  blocks-of-1024:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 1024'
  blocks-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  heads-first:
    kind: planted
    cause: coalescing
    at:
      - in[i]
      - out[i]
    source:
      - old: + e;
        new: + e % 32 * PAIRS + e / 32;
      - old: e % PAIRS
        new: e / 32
  size-at-run-time:
    kind: planted
    cause: division
    at:
      - '% pairs'
    source:
      - old: e % PAIRS
        new: (long long)i % pairs
  blocks-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 256'
        new: 'group: 16'
