// u32 mixing: enciphers n chained blocks with XTEA.
#include <stdint.h>
static uint32_t key[4], block[2];

static void encipher(uint32_t *data) {
    uint32_t left = data[0], right = data[1], sum = 0;
    for (int round = 0; round < 32; round++) {
        left += (((right << 4) ^ (right >> 5)) + right) ^ (sum + key[sum & 3]);
        sum += 0x9E3779B9u;
        right += (((left << 4) ^ (left >> 5)) + left) ^ (sum + key[(sum >> 11) & 3]);
    }
    data[0] = left;
    data[1] = right;
}

int run(int n) {
    for (int i = 0; i < 4; i++) key[i] = (uint32_t)(i + n) * 0x01234567u;
    for (int i = 0; i < n; i++) { block[0] ^= i; encipher(block); }
    return (block[0] ^ block[1]) >> 8;
}
