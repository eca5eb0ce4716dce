small:
  n: 64
edits:
  guard:
    kind: neutral
    source:
      - old: float sum = 0.0f;
        new: |-
          if (row >= n || col >= n)
                  return;
              float sum = 0.0f;
  mad:
    kind: neutral
    source:
      - old: sum += a[row * n + k] * b[k * n + col];
        new: sum = mad(a[row * n + k], b[k * n + col], sum);
  swapped-ids:
    kind: planted
    cause: coalescing
    at:
      - sum +=
    source:
      - old: int col = get_global_id(0), row = get_global_id(1);
        new: int row = get_global_id(0), col = get_global_id(1);
  accumulate-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - += a
    source:
      - old: float sum = 0.0f;
        new: c[row * n + col] = 0.0f;
      - old: sum += a
        new: c[row * n + col] += a
      - old: |-
          ;
              c[row * n + col] = sum;
        new: ;
  groups-32x8:
    kind: tuning
    suite:
      - old: '[16, 16]'
        new: '[32, 8]'
  groups-4x4:
    kind: planted
    cause: work-group-size
    suite:
      - old: '[16, 16]'
        new: '[4, 4]'
  four-columns:
    kind: tuning
    source:
      - old: float sum = 0.0f;
        new: float4 sum = 0.0f;
      - old: b[k * n + col]
        new: ((__global const float4 *)b)[k * (n / 4) + col]
      - old: c[row * n + col] = sum;
        new: ((__global float4 *)c)[row * (n / 4) + col] = sum;
    suite:
      - old: 'global: [n, n]'
        new: 'global: [n // 4, n]'
  double-sum:
    kind: planted
    cause: fp64
    at:
      - sum +=
    source:
      - old: float sum = 0.0f;
        new: double sum = 0.0;
      - old: sum += a[
        new: sum += (double)a[
