// Each group reads one stretch of a buffer that fits in cache. There are many more groups than stretches,
// and neighbours read different ones, so a cache that is smaller than the buffer helps little.

#include "vector.h"

kernel void reread(global const realv *restrict values, global REAL *sums, uint stretches, REAL each)
{
    const uint length = STRETCH / WIDTH, quarter = length / 4;
    values += get_group_id(0) % stretches * length;

    realv sum = 0;
    for (uint i = get_local_id(0); i < quarter; i += get_local_size(0))
        sum += (values[i] + values[quarter + i]) + (values[2 * quarter + i] + values[3 * quarter + i]);

    // One write for each group, so that reads are all the traffic.
    if (any(sum != each))
        sums[get_group_id(0)] = NAN;
    else if (get_local_id(0) == 0)
        sums[get_group_id(0)] += 1;
}
