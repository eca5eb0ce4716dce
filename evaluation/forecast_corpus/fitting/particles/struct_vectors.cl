__kernel void advance(__global float4 *state, float dt, int n) {
    int i = get_global_id(0) * (FIELDS / 4);
    float4 first = state[i], second = state[i + 1];
    first.xyz += dt * (float3)(first.w, second.xy);
    state[i] = first;
}
