small:
  n: 16384
edits:
  first-item-writes:
    kind: neutral
    source:
      - old: |-
          if (lid == GROUP - 1)
                  totals[get_group_id(0)] = run[lid];
        new: |-
          if (lid == 0)
                  totals[get_group_id(0)] = run[GROUP - 1];
  unsigned:
    kind: neutral
    source:
      - old: int lid = get_local_id(0), i
        new: uint lid = get_local_id(0), i
  two-buffers:
    kind: tuning
    file: two_buffers.cl
  serial:
    kind: tuning
    source:
      - old: |-
          for (int gap = 1; gap < GROUP; gap *= 2) {
                  int before = lid >= gap ? run[lid - gap] : 0;
                  barrier(CLK_LOCAL_MEM_FENCE);
                  run[lid] += before;
                  barrier(CLK_LOCAL_MEM_FENCE);
              }
        new: |-
          if (lid == 0)
                  for (int k = 1; k < GROUP; k++)
                      run[k] += run[k - 1];
              barrier(CLK_LOCAL_MEM_FENCE);
  spread-slots:
    kind: planted
    cause: bank-conflicts
    at:
      - int before
      - += before
    source:
      - old: run[GROUP]
        new: run[GROUP * 8]
      - old: run[lid]
        new: run[lid * 8]
      - old: run[lid - gap]
        new: run[(lid - gap) * 8]
  all-before:
    kind: planted
    cause: shared-traffic
    at:
      - sum += run[k]
    source:
      - old: |-
          for (int gap = 1; gap < GROUP; gap *= 2) {
                  int before = lid >= gap ? run[lid - gap] : 0;
                  barrier(CLK_LOCAL_MEM_FENCE);
                  run[lid] += before;
                  barrier(CLK_LOCAL_MEM_FENCE);
              }
        new: |-
          int sum = 0;
              for (int k = 0; k <= lid; k++)
                  sum += run[k];
      - old: = run[lid];
        new: = sum;
  groups-of-1024:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 1024'
  groups-of-128:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 128'
