version: 1
benchmarks:
  moving_average:                # NumPy, by the clock
    python: smoothing.py:moving_average
    matrix: {n: [2**12, 2**18]}
    params: {window: 32}
    expect: {result: {call: moving_average_reference}}

  softmax:                       # Triton, on the device; skipped where there is no GPU
    python: attention.py:softmax
    matrix: {rows: [4096], columns: [1024, 4096]}
    expect: {result: {call: softmax_reference}}
    work: {bytes: 8 * rows * columns}
