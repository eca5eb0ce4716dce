// Each kernel keeps one part of a GPU busy. Buffers hold zeros and `zero` is 0, which the compiler can't
// know: that keeps it from hoisting loads out of loops, and keeps results alive without storing them.

#define EIGHT(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define PASSES _Pragma("unroll 1") for (uint pass = 0; pass < passes; pass++)
#define KEEP(value) if ((value) == 12345) words[0] = 1

uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

__kernel void empty(__global uint *words) {}

// A group moves four vectors for each of its items, and groups go round and round `chunks` such places.
#define CHUNK (get_group_id(0) % chunks * 4 * get_local_size(0) + get_local_id(0))

__kernel void stream_read(__global uint *words, uint chunks) {
    __global const uint4 *from = (__global const uint4 *)words + CHUNK;
    uint size = get_local_size(0);
    uint4 sum = from[0] + from[size] + from[2 * size] + from[3 * size];
    KEEP(sum.x + sum.y + sum.z + sum.w);
}

__kernel void stream_write(__global uint *words, uint chunks) {
    __global uint4 *to = (__global uint4 *)words + CHUNK;
    for (uint k = 0; k < 4; k++)
        to[k * get_local_size(0)] = 0;
}

__kernel void stream_copy(__global uint *words, uint chunks) {
    __global uint4 *from = (__global uint4 *)words + CHUNK, *to = from + chunks * 4 * get_local_size(0);
    uint size = get_local_size(0);
    uint4 a = from[0], b = from[size], c = from[2 * size], d = from[3 * size];
    to[0] = a, to[size] = b, to[2 * size] = c, to[3 * size] = d;
}

// Eight words for each item, `stride` words apart from its neighbour's; at random where that is 0.
#define NTH(k) (uint)((get_group_id(0) * 8 + k) * get_local_size(0) + get_local_id(0))
#define PLACE(k) ((stride ? NTH(k) * stride : scramble(NTH(k))) & mask)

__kernel void scattered_read(__global uint *words, uint stride, uint mask) {
    uint sum = 0;
#define DO(k) sum += words[PLACE(k)];
    EIGHT(DO)
#undef DO
    KEEP(sum);
}

__kernel void scattered_write(__global uint *words, uint stride, uint mask) {
#define DO(k) words[PLACE(k)] = 0;
    EIGHT(DO)
#undef DO
}

__kernel void add_int(__global uint *words, uint stride, uint mask, uint zero) {
#define DO(k) atomic_add(words + PLACE(k), zero);
    EIGHT(DO)
#undef DO
}

#ifdef NVIDIA
__kernel void add_float(__global uint *words, uint stride, uint mask, uint zero) {
#define DO(k) asm volatile("red.global.add.f32 [%0], %1;" : : "l"(words + PLACE(k)), "f"(as_float(zero)));
    EIGHT(DO)
#undef DO
}
#endif

__kernel void one_load_in_flight(__global uint *words, uint passes, uint mask) {
    uint at = get_global_id(0), sum = 0;
    PASSES {
        sum += words[at & mask];
        at += get_global_size(0);
    }
    KEEP(sum);
}

__kernel void chase_global(__global uint *words, uint passes, uint stride, uint mask) {
    uint at = 0;
    PASSES {
#define DO(k) at = (at + stride + words[at]) & mask;
        EIGHT(DO)
#undef DO
    }
    KEEP(at);
}

#define SHARED_WORDS 4096
#define CLEARED_SHARED \
    __local uint scratch[SHARED_WORDS]; \
    for (uint at = get_local_id(0); at < SHARED_WORDS; at += get_local_size(0)) \
        scratch[at] = zero; \
    barrier(CLK_LOCAL_MEM_FENCE)

__kernel void chase_shared(__global uint *words, uint passes, uint zero) {
    CLEARED_SHARED;
    uint at = 0;
    PASSES {
#define DO(k) at = scratch[at];
        EIGHT(DO)
#undef DO
    }
    KEEP(at);
}

// `pattern` gives each lane of a warp its word.
#define BY_PATTERN(SET_UP, DO) \
    SET_UP; \
    uint at = pattern[get_local_id(0) % WARP], sum = 0; \
    PASSES { \
        EIGHT(DO) \
        at += zero; \
    } \
    KEEP(sum)

__kernel void cached_read(__global uint *words, uint passes, uint zero, __global const uint *pattern) {
#define DO(k) sum += (words + at)[k * 32 * WARP];
    BY_PATTERN(, DO);
#undef DO
}

__kernel void shared_read(__global uint *words, uint passes, uint zero, __global const uint *pattern) {
#define DO(k) sum += (scratch + at)[k * WARP];
    BY_PATTERN(CLEARED_SHARED, DO);
#undef DO
}

__kernel void shared_add(__global uint *words, uint passes, uint zero, __global const uint *pattern) {
#define DO(k) sum += atomic_add(scratch + at + k * WARP, zero);
    BY_PATTERN(CLEARED_SHARED, DO);
#undef DO
}

// Not an argument: NVIDIA's driver reads a __constant argument as it does global memory.
__constant uint table[9 * WARP] = {2, 4, 6};

__kernel void constant_read(__global uint *words, uint passes, uint zero, __global const uint *pattern) {
#define DO(k) sum += (table + at)[k * WARP];
    BY_PATTERN(, DO);
#undef DO
}

#ifdef __IMAGE_SUPPORT__
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void image_read(__global uint *words, uint passes, uint zero, __global const uint *pattern,
                         __read_only image2d_t image) {
#define DO(k) { \
        float4 texel = read_imagef(image, nearest, (int2)(at, k)); \
        sum += as_uint(texel.x + texel.y + texel.z + texel.w); \
    }
    BY_PATTERN(, DO);
#undef DO
}
#endif

__kernel void barriers(__global uint *words, uint passes, uint zero) {
    CLEARED_SHARED;
    PASSES {
#define DO(k) barrier(CLK_LOCAL_MEM_FENCE); ((volatile __local uint *)scratch)[0] = pass;
        EIGHT(DO)
#undef DO
    }
    KEEP(scratch[1]);
}

// A pass has 64 steps, in so many chains that each wait for their own last step.
#define ARITHMETIC(name, type, chains, step) \
    __kernel void name(__global uint *words, uint passes, uint zero) { \
        type a = zero + 1, b = zero + 3, values[chains], sum = 0; \
        _Pragma("unroll") for (uint k = 0; k < chains; k++) \
            values[k] = get_local_id(0) + k + 1; \
        PASSES { \
            _Pragma("unroll") for (uint k = 0; k < 64; k++) { \
                type x = values[k % chains]; \
                values[k % chains] = step; \
            } \
        } \
        _Pragma("unroll") for (uint k = 0; k < chains; k++) \
            sum += values[k]; \
        KEEP(sum); \
    }

ARITHMETIC(dependent_fp32, float, 1, fma(x, a, b))
ARITHMETIC(fp32, float, 8, fma(x, a, b))
ARITHMETIC(two_int32, uint, 8, min(x ^ a, b))
ARITHMETIC(int_multiply, uint, 8, x * x + a)
ARITHMETIC(special, float, 8, native_rsqrt(x))
ARITHMETIC(conversion, float, 8, as_float(convert_int(x)))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ARITHMETIC(fp64, double, 8, fma(x, a, b))
#endif

#ifdef NVIDIA
uint from_neighbour(uint x) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(x));
    return x;
}
ARITHMETIC(shuffle, uint, 8, from_neighbour(x))
#endif
