// Encoding: frames a 200-byte message with COBS and decodes it again, n times.
#include <stdint.h>
static uint8_t message[200], frame[202], decoded[202];

static int encode(const uint8_t *data, int size, uint8_t *out) {
    int code_at = 0, length = 1;
    for (int i = 0; i < size; i++) {
        if (data[i] == 0) { out[code_at] = length - code_at; code_at = length; }
        else out[length] = data[i];
        length += 1;
    }
    out[code_at] = length - code_at;
    return length;
}

static int decode(const uint8_t *data, int size, uint8_t *out) {
    int at = 0, length = 0;
    while (at < size) {
        int end = at + data[at];
        for (int i = at + 1; i < end; i++) out[length++] = data[i];
        out[length++] = 0;
        at = end;
    }
    return length - 1;
}

int run(int n) {
    for (int i = 0; i < 200; i++) message[i] = (i * i + n) % 13 * 19;
    int total = 0;
    for (int round = 0; round < n; round++) {
        message[round % 200] = round & 3;
        int framed = encode(message, 200, frame);
        total += decode(frame, framed, decoded);
        total += frame[round % 200] + decoded[199];
    }
    return total;
}
