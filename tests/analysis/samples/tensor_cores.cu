#include <mma.h>
using namespace nvcuda::wmma;

// One warp multiplies two matrices of 16 by 16 twice: with fragments, and the first 8 columns by hand.
__global__ void k(const __half *a, const __half *b, float *whole, float *left) {
    fragment<matrix_a, 16, 16, 16, __half, row_major> rows;
    fragment<matrix_b, 16, 16, 16, __half, col_major> columns;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 1.0f);
    load_matrix_sync(rows, a, 16);
    load_matrix_sync(columns, b, 16);
    mma_sync(sums, rows, columns, sums);
    store_matrix_sync(whole, sums, 16, mem_row_major);

    __shared__ __align__(16) __half tiles[2][16][16];
    int lane = threadIdx.x;
    for (int i = lane; i < 256; i += 32) tiles[0][i / 16][i % 16] = a[i], tiles[1][i / 16][i % 16] = b[i];
    __syncthreads();
    unsigned p[4], q[2], first = __cvta_generic_to_shared(&tiles[0][lane % 16][lane / 16 * 8]);
    unsigned second = __cvta_generic_to_shared(&tiles[1][lane % 16][0]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3]) : "r"(first) : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(q[0]), "=r"(q[1]) : "r"(second) : "memory");
    float d[4] = {};
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]));
    for (int i = 0; i < 4; i++) left[(lane / 4 + i / 2 * 8) * 8 + lane % 4 * 2 + i % 2] = d[i];
}
