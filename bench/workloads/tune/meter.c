// i64 arithmetic: an energy meter sums n products of microvolts and microamperes.
#include <stdint.h>

int run(int n) {
    int64_t energy = 0, peak = 0;
    int total = 0;
    for (int sample = 0; sample < n; sample++) {
        int microvolts = 3300000 + ((sample * 7919) & 0xFFFF);
        int microamperes = 20000 + ((sample * 104729) & 0x3FFFF);
        int64_t power = (int64_t)microvolts * microamperes;
        energy += power >> 10;
        if (power > peak) peak = power;
        if ((sample & 63) == 63) {
            total += (int)(energy / 1000000);
            energy %= 1000000;
        }
    }
    return total + (int)(peak >> 24);
}
