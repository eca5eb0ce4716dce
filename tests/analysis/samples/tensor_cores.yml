kernel: k
grid: 1
block: 32
args:
  a: {type: half, shape: [16, 16], init: "integers(-4, 5)"}
  b: {like: a, init: "integers(-4, 5)"}
  whole: {type: float, shape: [16, 16]}
  left: {type: float, shape: [16, 8]}
expect:
  whole: a @ b.T + 1
  left: "a @ b[:, :8]"
