// Searching: converts n thermistor readings by binary search and interpolation in a table.
static int table[64];

static int segment(int reading) {
    int low = 0, high = 63;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (table[middle] <= reading) low = middle;
        else high = middle;
    }
    return low;
}

static int tenths_of_degree(int reading) {
    int i = segment(reading);
    return i * 25 + (reading - table[i]) * 25 / (table[i + 1] - table[i]) - 400;
}

int run(int n) {
    for (int i = 0; i < 64; i++) table[i] = i * i + 3 * i;
    int total = 0;
    for (int sample = 0; sample < n; sample++) total += tenths_of_degree((sample * 613) & 4095);
    return total;
}
