#define FIELD(f) state[(f) * n + i]

__kernel void advance(__global float *state, float dt, int n) {
    int i = get_global_id(0);
    float vx = FIELD(3), vy = FIELD(4), vz = FIELD(5);
    float x = FIELD(0), y = FIELD(1), z = FIELD(2);
    FIELD(0) = x + dt * vx;
    FIELD(1) = y + dt * vy;
    FIELD(2) = z + dt * vz;
}
