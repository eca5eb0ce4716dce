// How far each ray from the origin goes before it meets a sphere.
__kernel void trace(__global const float4 *spheres, __global float *depth, int count, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 ray = normalize((float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1.0f));
    float nearest = 100.0f;
    for (int s = 0; s < count; s++) {
        float4 sphere = spheres[s];
        float along = dot(ray, sphere.xyz);
        float inside = along * along - dot(sphere.xyz, sphere.xyz) + sphere.w * sphere.w;
        if (inside > 0.0f)
            nearest = fmin(nearest, along - sqrt(inside));
    }
    depth[y * n + x] = nearest;
}
