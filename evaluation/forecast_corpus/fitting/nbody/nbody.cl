__kernel void forces(__global const float4 *bodies, __global float4 *pull, int n) {
    __local float4 tile[GROUP];
    int i = get_global_id(0), lid = get_local_id(0);
    float3 me = bodies[i].xyz, sum = 0.0f;
    for (int first = 0; first < n; first += GROUP) {
        tile[lid] = bodies[first + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < GROUP; j++) {
            float4 other = tile[j];
            float3 d = other.xyz - me;
            float squared = d.x * d.x + d.y * d.y + d.z * d.z + 0.01f;
            float inverse = native_rsqrt(squared);
            sum += d * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pull[i] = (float4)(sum, 0.0f);
}
