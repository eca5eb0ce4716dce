kernel: k
grid: 2
block: 64
args:
  x: {type: int, shape: [2, 64], init: uniform}
  out: {type: int, shape: [9, 2, 64]}
  halves: {type: half, shape: 2, init: zeros}
  floats: {type: float, shape: 2, init: zeros}
expect:
  tiles: {got: "out[0]", want: "x.reshape(-1, 8).sum(1).repeat(8)"}
  copied: {got: "out[1]", want: "x[:, ::-1]"}
  coalesced: {got: "out[2]", want: x & 1}
  carry: {got: "out[3]", want: x // 64}
  dot: {got: "out[4]", want: 2 * x + 3}
  recursion: {got: "out[5]", want: x % 8 * (x % 8 + 1) // 2}
  space: {got: "out[6]", want: 1 + 0 * x}
  both: {got: "out[7]", want: 1 * (x > 30)}
  bit: {got: "out[8]", want: 4 + x % 8 + x % 8 // 4 * 4}
  halves: "array([128, 256])"
  floats: "array([x.sum(), 128])"
