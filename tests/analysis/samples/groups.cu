#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;

__device__ __noinline__ int triangle(int n) { return n ? n + triangle(n - 1) : 0; }

__global__ void k(const int *x, int *out, __half *halves, float *floats) {
    __shared__ int staged[64];
    cg::thread_block block = cg::this_thread_block();
    int g = cg::this_grid().thread_rank(), v = x[g], odd = 0;
    __pipeline_memcpy_async(staged + threadIdx.x, x + g, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    block.sync();
    if (v & 1) odd = cg::coalesced_threads().shfl(v, 0) & 1;
    unsigned low, high;
    asm("add.cc.u32 %0, %2, 0xffffffc0; addc.u32 %1, 0, 0;" : "=&r"(low), "=r"(high) : "r"(v));
    __half2 pair = __floats2half2_rn(v, 50);
    int rows[] = {cg::reduce(cg::tiled_partition<8>(block), v, cg::plus<int>()), staged[63 - threadIdx.x], odd,
                  (int)high, __dp2a_hi(v + (1 << 16), 0x03020000, 0), triangle(v % 8), (int)__isShared(staged),
                  __hbgt2(pair, __floats2half2_rn(30, 0)), (int)__fns(0xf0f0, 0, 1 + v % 8)};
    for (int row = 0; row < 9; row++) out[row * 128 + g] = rows[row];
    atomicAdd((__half2 *)halves, __floats2half2_rn(1, 2));
    atomicAdd((float2 *)floats, make_float2(v, 1));
}
