small:
  rows: 16
edits:
  factored-cube:
    kind: neutral
    source:
      - old: (x + 0.044715f * x * x * x)
        new: x * (1.0f + 0.044715f * x * x)
  erf:
    kind: neutral
    source:
      - old: tanhf(0.7978846f * (x + 0.044715f * x * x * x))
        new: erff(0.70710678f * x)
  unfused:
    kind: planted
    cause: memory-traffic
    at:
      - gelu(out[i])
    suite:
      - old: '- {kernel: bias_gelu, global: n, local: 256}'
        new: |-
          - {kernel: add_bias, global: n, local: 256}
                - {kernel: activate, global: n, local: 256}
  double-tanh:
    kind: planted
    cause: fp64
    at:
      - return 0.5
    source:
      - old: 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)))
        new: 0.5 * x * (1.0 + tanh(0.7978846 * (x + 0.044715 * pow((double)x, 3.0))))
  float4:
    kind: tuning
    source:
      - old: bias_gelu(const float *in, const float *bias, float *out
        new: bias_gelu(const float4 *in, const float4 *bias, float4 *out
      - old: out[i] = gelu(in[i] + bias[i % cols]);
        new: |-
          float4 x = in[i], b = bias[i % (cols / 4)];
              out[i] = make_float4(gelu(x.x + b.x), gelu(x.y + b.y), gelu(x.z + b.z), gelu(x.w + b.w));
    suite:
      - old: 'global: n,'
        new: 'global: n // 4,'
  fast-math:
    kind: tuning
    suite:
      - old: 'steps:'
        new: |-
          options: --use_fast_math
              steps:
  blocks-of-64:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 64'
