// i64 arithmetic: a fixed-point low-pass filter with a 64-bit accumulator, over n samples.
#include <stdint.h>
typedef struct { int b0, b1, a1, a2, x1, x2, y1, y2; } Filter;

static int feed(Filter *f, int x) {
    int64_t sum = (int64_t)f->b0 * (x + f->x2) + (int64_t)f->b1 * f->x1;
    sum -= (int64_t)f->a1 * f->y1 + (int64_t)f->a2 * f->y2;
    int y = (int)(sum >> 30);
    f->x2 = f->x1;
    f->x1 = x;
    f->y2 = f->y1;
    f->y1 = y;
    return y;
}

int run(int n) {
    Filter filter = {21564350, 43128699, -1676130396, 688645970, 0, 0, 0, 0};
    int total = 0;
    for (int i = 0; i < n; i++) total += feed(&filter, ((i * 5003) & 0xFFFF) * 128 - 4000000) >> 12;
    return total;
}
