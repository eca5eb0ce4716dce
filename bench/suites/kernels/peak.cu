// The kernels behind a CUDA device's ceilings.

__device__ size_t thread() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }

__global__ void triad(const float4 *__restrict__ x, const float4 *__restrict__ y, float4 *out, float a)
{
    const float4 p = x[thread()], q = y[thread()];
    out[thread()] = make_float4(p.x + a * q.x, p.y + a * q.y, p.z + a * q.z, p.w + a * q.w);
}

// Each block reads one stretch of ones, and counts its threads that found the right sum. With fewer
// stretches than blocks they come from L2; __ldcg keeps them out of L1.
template <int LOADS>
__global__ void read(const float4 *values, int *right, unsigned stretches)
{
    values += blockIdx.x % stretches * (size_t)LOADS * blockDim.x + threadIdx.x;
    float sum = 0;
#pragma unroll
    for (int load = 0; load < LOADS; load++) {
        const float4 four = __ldcg(values + load * blockDim.x);
        sum += (four.x + four.y) + (four.z + four.w);
    }
    const int count = __syncthreads_count(sum == 4 * LOADS);
    if (threadIdx.x == 0)
        right[blockIdx.x] = count;
}

// Independent chains of fused multiply-adds, enough to hide their latency. With a = b = 1, which the
// compiler cannot know, the result counts the steps that ran.
template <class Real, int CHAINS>
__global__ void arithmetic(Real *out, Real a, Real b, int steps)
{
    Real chains[CHAINS];
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
        chains[c] = out[thread()] + c;

#pragma unroll 32
    for (int step = 0; step < steps; step++)
#pragma unroll
        for (int c = 0; c < CHAINS; c++)
            chains[c] = fma(chains[c], a, b);

    Real total = 0;
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
        total += chains[c];
    out[thread()] = total;
}
