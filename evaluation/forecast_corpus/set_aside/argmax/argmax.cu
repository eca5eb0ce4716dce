// The place of each row's largest score. A warp takes a row.
extern "C" __global__ void argmax(const float *scores, int *places, int width) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES, place = 0;
    float best = -1.0f;
    for (int c = lane; c < width; c += LANES) {
        float score = scores[row * width + c];
        if (score > best)
            best = score, place = c;
    }
    for (int gap = LANES / 2; gap > 0; gap /= 2) {
        float other = __shfl_xor_sync(0xffffffff, best, gap);
        int there = __shfl_xor_sync(0xffffffff, place, gap);
        if (other > best || (other == best && there < place))
            best = other, place = there;
    }
    if (lane == 0)
        places[row] = place;
}
