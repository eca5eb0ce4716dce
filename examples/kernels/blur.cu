// A one-dimensional filter. Each block copies its part of the signal to shared memory first.
__constant__ float weights[2 * RADIUS + 1];

template <class T>
__global__ void blur(const T *__restrict__ x, T *__restrict__ y, int n) {
    extern __shared__ __align__(8) unsigned char bytes[];
    T *tile = reinterpret_cast<T *>(bytes);

    const int first = blockIdx.x * blockDim.x;
    for (int i = threadIdx.x; i < blockDim.x + 2 * RADIUS; i += blockDim.x) {
        const int source = first + i - RADIUS;
        tile[i] = source >= 0 && source < n ? x[source] : T(0);
    }
    __syncthreads();

    T sum = 0;
#pragma unroll
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += weights[k] * tile[threadIdx.x + k];
    if (first + threadIdx.x < n)
        y[first + threadIdx.x] = sum;
}
