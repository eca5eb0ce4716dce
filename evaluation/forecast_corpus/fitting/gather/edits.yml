small:
  n: 4096
  records: 4096
edits:
  clamped-index:
    kind: neutral
    source:
      - old: picks[i];
        new: clamp(picks[i], 0, records - 1);
  wrapped-index:
    kind: neutral
    source:
      - old: picks[i];
        new: picks[i] % records;
  roots:
    kind: neutral
    source:
      - old: out[i] = sum;
        new: out[i] = sqrt(sum) * sqrt(sum);
  field-arrays:
    kind: planted
    cause: memory-traffic
    at:
      - sum +=
    source:
      - old: record * 4 + field
        new: field * records + record
    suite:
      - old: table.reshape(-1, 4)[picks].sum(axis=1)
        new: table.reshape(4, -1)[:, picks].sum(axis=0)
  one-load:
    kind: tuning
    source:
      - old: |-
          float sum = 0.0f;
              for (int field = 0; field < 4; field++)
                  sum += table[record * 4 + field];
        new: |-
          float4 fields = ((__global const float4 *)table)[record];
              float sum = fields.x + fields.y + fields.z + fields.w;
  groups-of-32:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 32'
  groups-of-8:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 8'
