// Each vertex is moved by four bones, each with a matrix of 3 by 4.
extern "C" __global__ void skinning(const float4 *rest, const uchar4 *bones, const float4 *matrices, float4 *moved) {
    __shared__ float4 near[64 * 3];
    for (int e = threadIdx.x; e < 64 * 3; e += blockDim.x)
        near[e] = matrices[e];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = rest[i];
    uchar4 mine = bones[i];
    int chosen[4] = {mine.x, mine.y, mine.z, mine.w};
    float sums[3] = {};
    #pragma unroll
    for (int b = 0; b < 4; b++) {
        #pragma unroll
        for (int r = 0; r < 3; r++) {
            float4 row = near[chosen[b] * 3 + r];
            sums[r] += 0.25f * (row.x * p.x + row.y * p.y + row.z * p.z + row.w * p.w);
        }
    }
    moved[i] = make_float4(sums[0], sums[1], sums[2], 1.0f);
}
