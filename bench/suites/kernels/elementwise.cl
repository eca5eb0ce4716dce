// Each work-item takes STREAMS vectors that lie far apart, because a CPU core fetches several streams
// at once faster than it fetches one. The global size is n / (WIDTH × STREAMS).

#include "vector.h"

#define FOR_EACH(i) \
    _Pragma("unroll") for (size_t s = 0, i = get_global_id(0); s < STREAMS; s++, i += get_global_size(0))

// A CPU reads a cache line before it overwrites it. For data that outgrows the cache, that read is wasted.
#if PAST_CACHE && defined(__clang__)
#define STORE(target, value) __builtin_nontemporal_store(value, &target)
#else
#define STORE(target, value) target = value
#endif

kernel void add(global const realv *restrict x, global const realv *restrict y, global realv *restrict out)
{
    FOR_EACH(i) STORE(out[i], x[i] + y[i]);
}

kernel void multiply(global const realv *restrict x, global const realv *restrict y, global realv *restrict out)
{
    FOR_EACH(i) STORE(out[i], x[i] * y[i]);
}

kernel void triad(global const realv *restrict x, global const realv *restrict y, global realv *restrict out,
                  REAL a)
{
    FOR_EACH(i) STORE(out[i], x[i] + a * y[i]);
}

kernel void relu(global const realv *restrict x, global realv *restrict out)
{
    FOR_EACH(i) STORE(out[i], x[i] > 0 ? x[i] : 0);
}

kernel void sigmoid(global const realv *restrict x, global realv *restrict out)
{
    FOR_EACH(i) STORE(out[i], 1 / (1 + exp(-x[i])));
}
