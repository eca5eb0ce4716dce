def convolved(in_, weights, n, width):
    return sum(weights[y, x] * in_[y : y + n, x : x + n] for y in range(width) for x in range(width))
