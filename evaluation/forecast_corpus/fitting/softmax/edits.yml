small:
  rows: 64
edits:
  blocks-of-256:
    kind: neutral
    suite:
      - old: 'local: 128'
        new: 'local: 256'
  long-offset:
    kind: neutral
    source:
      - old: in + row * cols
        new: in + (size_t)row * cols
  fast-exp:
    kind: tuning
    source:
      - old: expf(
        new: __expf(
      - old: / sum
        new: '* (1.0f / sum)'
  double-exp:
    kind: planted
    cause: fp64
    at:
      - exp(
    source:
      - old: expf(x[c] - top)
        new: exp((double)x[c] - top)
  chunks:
    kind: planted
    cause: coalescing
    at:
      - x[c]
    source:
      - old: for (int c = lane; c < cols; c += 32)
        new: for (int c = lane * (cols / 32); c < (lane + 1) * (cols / 32); c++)
  row-in-registers:
    kind: tuning
    source:
      - old: float top = -1e30f, sum = 0.0f;
        new: float top = -1e30f, sum = 0.0f, held[16];
      - old: for (int c = lane; c < cols; c += 32)
        new: |-
          #pragma unroll
              for (int k = 0, c = lane; k < 16; k++, c += 32)
      - old: fmaxf(top, x[c])
        new: fmaxf(top, held[k] = x[c])
      - old: sum += expf(x[c] - top)
        new: sum += held[k] = expf(held[k] - top)
      - old: expf(x[c] - top) / sum
        new: held[k] / sum
  row-on-stack:
    kind: planted
    cause: spills
    base: row-in-registers
    at:
      - held[
    source:
      - old: '#pragma unroll'
        new: '#pragma unroll 1'
  pow:
    kind: planted
    cause: special-functions
    at:
      - powf
    source:
      - old: expf(x[c] - top)
        new: powf(2.7182818f, x[c] - top)
