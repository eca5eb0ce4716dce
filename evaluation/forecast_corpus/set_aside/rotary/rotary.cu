// Rotary position embedding: each pair of features is turned by an angle that the table holds.
extern "C" __global__ void rotary(const float2 *in, const float2 *turns, float2 *out, int heads, int pairs) {
    int token = blockIdx.x;
    for (int e = threadIdx.x; e < heads * PAIRS; e += blockDim.x) {
        int i = token * heads * PAIRS + e;
        float2 x = in[i], turn = turns[token * PAIRS + e % PAIRS];
        out[i] = make_float2(x.x * turn.x - x.y * turn.y, x.x * turn.y + x.y * turn.x);
    }
}
