small:
  n: 4096
edits:
  hoisted-spread:
    kind: neutral
    source:
      - old: |-
          for (int k = 0; k < strikes; k++) {
                  float strike = 20.0f + k;
                  float spread = 0.3f * sqrt(t);
        new: |-
          float spread = 0.3f * sqrt(t);
              for (int k = 0; k < strikes; k++) {
                  float strike = 20.0f + k;
  groups-of-256:
    kind: neutral
    suite:
      - old: 'local: 128'
        new: 'local: 256'
  pairs-interleaved:
    kind: neutral
    source:
      - old: int i = get_global_id(0);
        new: |-
          int id = get_global_id(0);
              int i = (id & ~63) + (id & 31) * 2 + (id >> 5 & 1);
  native-functions:
    kind: tuning
    source:
      - old: exp(
        new: native_exp(
      - old: log(s / strike)
        new: native_log(native_divide(s, strike))
      - old: 1.0f / (1.0f + 0.2316419f * fabs(d))
        new: native_recip(1.0f + 0.2316419f * fabs(d))
  relaxed-math:
    kind: tuning
    suite:
      - old: 'local: 128'
        new: |-
          local: 128
              options: -cl-fast-relaxed-math
  double-literal:
    kind: planted
    cause: fp64
    at:
      - float tail
    source:
      - old: exp(-0.5f * d * d)
        new: exp(-0.5 * d * d)
  pow:
    kind: planted
    cause: special-functions
    at:
      - float tail
    source:
      - old: -0.5f * d * d
        new: -0.5f * pow(fabs(d) + 1e-9f, 2.0001f)
  erfc:
    kind: tuning
    source:
      - old: 'return d > 0.0f ? 1.0f - tail : tail;'
        new: return 0.5f * erfc(-0.70710678f * d);
