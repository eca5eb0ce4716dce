float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

__kernel void price(__global const float *spot, __global const float *years, __global float *calls, int strikes) {
    int i = get_global_id(0);
    float s = spot[i], t = years[i], total = 0.0f;
    for (int k = 0; k < strikes; k++) {
        float strike = 20.0f + k;
        float spread = 0.3f * sqrt(t);
        float d = (log(s / strike) + 0.065f * t) / spread;
        total += s * normal_cdf(d) - strike * exp(-0.02f * t) * normal_cdf(d - spread);
    }
    calls[i] = total;
}
