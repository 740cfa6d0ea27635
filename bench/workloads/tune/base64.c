// Encoding: writes a 192-byte packet as Base64, n times.
#include <stdint.h>
static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static uint8_t packet[192], encoded[256];

static int encode(const uint8_t *data, int size, uint8_t *out) {
    int length = 0;
    for (int i = 0; i < size; i += 3) {
        int group = (data[i] << 16) | (data[i + 1] << 8) | data[i + 2];
        out[length] = ALPHABET[group >> 18];
        out[length + 1] = ALPHABET[(group >> 12) & 63];
        out[length + 2] = ALPHABET[(group >> 6) & 63];
        out[length + 3] = ALPHABET[group & 63];
        length += 4;
    }
    return length;
}

int run(int n) {
    for (int i = 0; i < 192; i++) packet[i] = (i * 29 + n) & 0xFF;
    int total = 0;
    for (int round = 0; round < n; round++) {
        packet[round % 192] = round & 0xFF;
        int length = encode(packet, 192, encoded);
        total += encoded[round % length] + encoded[length - 1];
    }
    return total;
}
