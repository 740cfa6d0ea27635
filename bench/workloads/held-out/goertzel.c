// Float iteration: finds the loudest of eight telephone tones in 160 samples, n times.
static const float COEFFICIENTS[] = {1.7077f, 1.6453f, 1.5687f, 1.4782f, 1.1641f, 0.9964f, 0.7986f, 0.5685f};
static float samples[160];

static float power(const float *signal, int length, float coefficient) {
    float last = 0.0f, before = 0.0f;
    for (int i = 0; i < length; i++) {
        float next = signal[i] + coefficient * last - before;
        before = last;
        last = next;
    }
    return last * last + before * before - coefficient * last * before;
}

int run(int n) {
    int total = 0;
    for (int round = 0; round < n; round++) {
        for (int i = 0; i < 160; i++) samples[i] = ((i * (22 + round * 2)) & 255) / 128.0f - 1.0f;
        int loudest = 0;
        float most = 0.0f;
        for (int tone = 0; tone < 8; tone++) {
            float level = power(samples, 160, COEFFICIENTS[tone]);
            if (level > most) { most = level; loudest = tone; }
        }
        total += loudest * 10000 + (int)most;
    }
    return total;
}
