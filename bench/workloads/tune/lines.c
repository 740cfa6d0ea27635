// Graphics: draws n lines on a 128 by 64 monochrome display with Bresenham's method.
#include <stdint.h>
static uint8_t screen[1024];

static void flip(int x, int y) { screen[(y >> 3) * 128 + x] ^= 1 << (y & 7); }

static void line(int x0, int y0, int x1, int y1) {
    int dx = __builtin_abs(x1 - x0), dy = -__builtin_abs(y1 - y0);
    int sx = x0 < x1 ? 1 : -1, sy = y0 < y1 ? 1 : -1;
    int error = dx + dy, x = x0, y = y0;
    for (;;) {
        flip(x, y);
        if (x == x1 && y == y1) break;
        int doubled = 2 * error;
        if (doubled >= dy) { error += dy; x += sx; }
        if (doubled <= dx) { error += dx; y += sy; }
    }
}

int run(int n) {
    for (int i = 0; i < n; i++) line((i * 37) & 127, (i * 11) & 63, (i * 53 + 64) & 127, (i * 29 + 7) & 63);
    int total = 0;
    for (int i = 0; i < 1024; i++) total += screen[i];
    return total;
}
