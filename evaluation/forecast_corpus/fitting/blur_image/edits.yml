small:
  n: 64
edits:
  divide:
    kind: neutral
    source:
      - old: sum * 0.04f
        new: sum / 25.0f
  clamped-result:
    kind: neutral
    source:
      - old: sum * 0.04f
        new: clamp(sum * 0.04f, 0.0f, 1.0f)
  groups-32x4:
    kind: tuning
    suite:
      - old: '[16, 16]'
        new: '[32, 4]'
  groups-4x2:
    kind: planted
    cause: work-group-size
    suite:
      - old: '[16, 16]'
        new: '[4, 2]'
  two-rows-each:
    kind: tuning
    source:
      - old: y = get_global_id(1);
        new: y = 2 * get_global_id(1);
      - old: |-
          float4 sum = 0.0f;
              for (int dy = -2; dy <= 2; dy++)
                  for (int dx = -2; dx <= 2; dx++)
                      sum += read_imagef(picture, nearest, (int2)(x + dx, y + dy));
              out[y * n + x] = sum * 0.04f;
        new: |-
          float4 upper = 0.0f, lower = 0.0f;
              for (int dy = -2; dy <= 3; dy++) {
                  float4 row = 0.0f;
                  for (int dx = -2; dx <= 2; dx++)
                      row += read_imagef(picture, nearest, (int2)(x + dx, y + dy));
                  if (dy < 3)
                      upper += row;
                  if (dy > -2)
                      lower += row;
              }
              out[y * n + x] = upper * 0.04f;
              out[(y + 1) * n + x] = lower * 0.04f;
    suite:
      - old: 'global: [n, n]'
        new: 'global: [n, n // 2]'
  through-logarithms:
    kind: planted
    cause: special-functions
    at:
      - sum +=
    source:
      - old: sum += read_imagef(picture, nearest, (int2)(x + dx, y + dy));
        new: sum += exp(log(read_imagef(picture, nearest, (int2)(x + dx, y + dy))));
  swapped-ids:
    kind: tuning
    source:
      - old: int x = get_global_id(0), y = get_global_id(1);
        new: int y = get_global_id(0), x = get_global_id(1);
