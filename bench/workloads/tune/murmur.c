// u32 hashing: MurmurHash3 of 64 words, n times, each hash seeding the next.
#include <stdint.h>
static uint32_t words[64];

static uint32_t rotate(uint32_t value, int by) { return (value << by) | (value >> (32 - by)); }

static uint32_t murmur(const uint32_t *data, int length, uint32_t hash) {
    for (int i = 0; i < length; i++) {
        hash ^= rotate(data[i] * 0xCC9E2D51u, 15) * 0x1B873593u;
        hash = rotate(hash, 13) * 5 + 0xE6546B64u;
    }
    hash ^= length * 4;
    hash = (hash ^ (hash >> 16)) * 0x85EBCA6Bu;
    hash = (hash ^ (hash >> 13)) * 0xC2B2AE35u;
    return hash ^ (hash >> 16);
}

int run(int n) {
    for (int i = 0; i < 64; i++) words[i] = (uint32_t)(i + n) * 0x9E3779B9u;
    uint32_t hash = 1;
    for (int round = 0; round < n; round++) hash = murmur(words, 64, hash);
    return hash >> 8;
}
