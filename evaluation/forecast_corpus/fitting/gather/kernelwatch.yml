version: 1
benchmarks:
  gather:
    source: gather.cl
    kernel: gather
    params: {n: 2**22, records: 2**23}
    global: n
    local: 256
    args:
      table: {type: float, shape: 4 * records, init: uniform}
      picks: {type: int, shape: n, init: "integers(0, records)"}
      out: {type: float, shape: n}
    expect:
      out: table.reshape(-1, 4)[picks].sum(axis=1)
