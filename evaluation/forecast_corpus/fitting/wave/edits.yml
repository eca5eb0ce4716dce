small:
  n: 256
edits:
  guard:
    kind: neutral
    source:
      - old: int pitch
        new: |-
          if (x >= n || y >= n)
                  return;
              int pitch
  restrict:
    kind: neutral
    source:
      - old: float *
        new: 'float *__restrict__ '
  shared-tile:
    kind: tuning
    source:
      - old: float curve = -5.7f * now[i];
        new: |-
          __shared__ float tile[8 + 2 * R][32 + 2 * R];
              int tx = threadIdx.x, ty = threadIdx.y;
              for (int row = ty; row < 8 + 2 * R; row += 8)
                  for (int col = tx; col < 32 + 2 * R; col += 32)
                      tile[row][col] = now[(y - ty + row) * pitch + x - tx + col];
              __syncthreads();
              tx += R;
              ty += R;
              float curve = -5.7f * tile[ty][tx];
      - old: now[i - d] + now[i + d] + now[i - d * pitch] + now[i + d * pitch]
        new: tile[ty][tx - d] + tile[ty][tx + d] + tile[ty - d][tx] + tile[ty + d][tx]
  blocks-256x1:
    kind: tuning
    suite:
      - old: '[32, 8]'
        new: '[256, 1]'
  blocks-4x64:
    kind: planted
    cause: coalescing
    at:
      - curve +=
    suite:
      - old: '[32, 8]'
        new: '[4, 64]'
  periodic-index:
    kind: planted
    cause: division
    at:
      - auto at
      - curve +=
    source:
      - old: now[i - d] + now[i + d] + now[i - d * pitch] + now[i + d * pitch]
        new: at(i - d) + at(i + d) + at(i - d * pitch) + at(i + d * pitch)
      - old: float curve =
        new: |-
          auto at = [&](int j) { return now[j % (pitch * pitch)]; };
              float curve =
  volatile-field:
    kind: planted
    cause: memory-traffic
    at:
      - curve +=
    source:
      - old: const float *now
        new: const volatile float *now
