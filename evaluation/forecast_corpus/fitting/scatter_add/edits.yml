small:
  edges: 4096
  nodes: 256
edits:
  guard:
    kind: neutral
    source:
      - old: atomicAdd
        new: |-
          if (edge < edges)
                  atomicAdd
  blocks-of-512:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 512'
  edge-minor:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    source:
      - old: edge = id / WIDTH, column = id % WIDTH
        new: edge = id % edges, column = id / edges
  thread-each-edge:
    kind: tuning
    source:
      - old: |-
          int id = blockIdx.x * blockDim.x + threadIdx.x;
              int edge = id / WIDTH, column = id % WIDTH;
              atomicAdd
        new: |-
          int edge = blockIdx.x * blockDim.x + threadIdx.x;
              for (int column = 0; column < WIDTH; column++)
                  atomicAdd
    suite:
      - old: 'global: edges * width'
        new: 'global: edges'
  combine-runs:
    kind: tuning
    file: combine_runs.cu
    suite:
      - old: 'global: edges * width'
        new: 'global: edges * width // 8'
  scattered-edges:
    kind: tuning
    source:
      - old: edge = id / WIDTH,
        new: edge = (id / WIDTH * 40503u) & (edges - 1),
  blocks-of-64:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 64'
