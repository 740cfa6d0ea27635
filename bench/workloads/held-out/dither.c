// Graphics: Floyd-Steinberg dithering of n rows of a 96-pixel gradient.
#include <stdint.h>
enum { WIDTH = 96 };
static int16_t current[98], below[98];
static uint8_t row[12];

static void dither_row(int y) {
    for (int i = 0; i < 12; i++) row[i] = 0;
    for (int x = 0; x < WIDTH; x++) {
        int wanted = ((x * 3 + y * 5) & 255) + current[x + 1], error = wanted;
        if (wanted >= 128) { row[x >> 3] |= 0x80 >> (x & 7); error -= 255; }
        current[x + 2] += error * 7 / 16;
        below[x] += error * 3 / 16;
        below[x + 1] += error * 5 / 16;
        below[x + 2] += error / 16;
    }
    for (int x = 0; x < WIDTH + 2; x++) { current[x] = below[x]; below[x] = 0; }
}

int run(int n) {
    int total = 0;
    for (int y = 0; y < n; y++) {
        dither_row(y);
        for (int i = 0; i < 12; i++) total += row[i];
    }
    return total;
}
