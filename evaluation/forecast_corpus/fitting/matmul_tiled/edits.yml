small:
  n: 64
edits:
  loads-swapped:
    kind: neutral
    source:
      - old: |-
          left[ly][lx] = a[row * n + k0 + lx];
                  right[ly][lx] = b[(k0 + ly) * n + col];
        new: |-
          right[ly][lx] = b[(k0 + ly) * n + col];
                  left[ly][lx] = a[row * n + k0 + lx];
  guarded-store:
    kind: neutral
    source:
      - old: c[row * n + col] = sum;
        new: |-
          if (row < n && col < n)
                  c[row * n + col] = sum;
  tile-32:
    kind: tuning
    suite:
      - old: 'tile: 16'
        new: 'tile: 32'
  tile-8:
    kind: tuning
    suite:
      - old: 'tile: 16'
        new: 'tile: 8'
  right-transposed:
    kind: planted
    cause: bank-conflicts
    base: tile-32
    at:
      - sum +=
    source:
      - old: right[ly][lx] =
        new: right[lx][ly] =
      - old: right[k][lx]
        new: right[lx][k]
  barrier-each-product:
    kind: planted
    cause: barriers
    at:
      - after each product
    source:
      - old: |-
          k++)
                      sum += left[ly][k] * right[k][lx];
                  barrier(CLK_LOCAL_MEM_FENCE);
        new: |-
          k++) {
                      sum += left[ly][k] * right[k][lx];
                      barrier(CLK_LOCAL_MEM_FENCE); // after each product
                  }
  no-unrolling:
    kind: planted
    cause: instructions
    at:
      - for (int k = 0
      - sum +=
    source:
      - old: for (int k = 0; k < TILE
        new: |-
          #pragma unroll 1
                  for (int k = 0; k < TILE
  padded:
    kind: tuning
    source:
      - old: '[TILE][TILE]'
        new: '[TILE][TILE + 1]'
