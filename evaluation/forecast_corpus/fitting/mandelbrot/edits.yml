small:
  n: 256
edits:
  step-size:
    kind: neutral
    source:
      - old: float cx = -2.0f + 2.5f * px / n, cy = -1.25f + 2.5f * py / n;
        new: |-
          float pixel = 2.5f / n;
              float cx = -2.0f + pixel * px, cy = -1.25f + pixel * py;
  swapped-ids:
    kind: neutral
    source:
      - old: int px = get_global_id(0), py = get_global_id(1);
        new: int py = get_global_id(0), px = get_global_id(1);
  scattered-pixels:
    kind: planted
    cause: divergence
    at:
      - while
      - float next
      - y = 2.0f
    source:
      - old: int px = get_global_id(0),
        new: int px = (get_global_id(0) * 197) & (n - 1),
  doubles:
    kind: planted
    cause: fp64
    at:
      - while
      - double next
      - y = 2.0f
    source:
      - old: float x = 0.0f
        new: double x = 0.0f
      - old: float next
        new: double next
  root:
    kind: planted
    cause: special-functions
    at:
      - while
    source:
      - old: x * x + y * y <= 4.0f
        new: sqrt(x * x + y * y) <= 2.0f
  skip-cardioid:
    kind: tuning
    source:
      - old: int count = 0;
        new: |-
          float q = (cx - 0.25f) * (cx - 0.25f) + cy * cy;
              int count = q * (q + cx - 0.25f) < 0.25f * cy * cy ? most : 0;
  groups-4x2:
    kind: planted
    cause: work-group-size
    suite:
      - old: '[16, 16]'
        new: '[4, 2]'
  groups-256x1:
    kind: tuning
    suite:
      - old: '[16, 16]'
        new: '[256, 1]'
