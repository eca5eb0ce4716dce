small:
  n: 4096
edits:
  long-index:
    kind: neutral
    source:
      - old: int i =
        new: size_t i =
  speed-limit:
    kind: neutral
    source:
      - old: FIELD(0) = x
        new: |-
          dt *= fmin(1.0f, 100.0f / sqrt(vx * vx + vy * vy + vz * vz));
              FIELD(0) = x
  structs:
    kind: planted
    cause: coalescing
    at:
      - FIELD(
    source:
      - old: state[(f) * n + i]
        new: state[i * FIELDS + (f)]
    suite:
      - old: state.reshape(fields, n)
        new: state.reshape(n, fields).T
  struct-vectors:
    kind: tuning
    base: structs
    file: struct_vectors.cl
  write-all-fields:
    kind: planted
    cause: memory-traffic
    at:
      - fabs
    source:
      - old: FIELD(2) = z + dt * vz;
        new: |-
          FIELD(2) = z + dt * vz;
              for (int f = 6; f < FIELDS; f++)
                  FIELD(f) = fabs(FIELD(f));
  in-place:
    kind: tuning
    source:
      - old: |-
          float vx = FIELD(3), vy = FIELD(4), vz = FIELD(5);
              float x = FIELD(0), y = FIELD(1), z = FIELD(2);
              FIELD(0) = x + dt * vx;
              FIELD(1) = y + dt * vy;
              FIELD(2) = z + dt * vz;
        new: |-
          for (int axis = 0; axis < 3; axis++)
                  FIELD(axis) += dt * FIELD(axis + 3);
  groups-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 32'
