// Text handling: splits a line of settings, matches its keys and adds its numbers, n times.
static const char LINE[] = "mode=auto; target=215; low=-40; high=1250; name=boiler room; period=500; retries=3; ";

static int is(const char *text, int size, const char *word, int length) {
    if (size != length) return 0;
    for (int i = 0; i < size; i++)
        if (text[i] != word[i]) return 0;
    return 1;
}

static int number(const char *text, int size) {
    int value = 0;
    for (int i = 0; i < size; i++)
        if (text[i] >= '0' && text[i] <= '9') value = value * 10 + (text[i] - '0');
    return text[0] == '-' ? -value : value;
}

static int apply(const char *key, int key_size, const char *value, int size) {
    if (is(key, key_size, "target", 6)) return number(value, size) * 2;
    if (is(key, key_size, "low", 3) || is(key, key_size, "high", 4)) return number(value, size);
    if (is(key, key_size, "period", 6)) return number(value, size) / 10;
    return size;
}

static int parse(const char *line, int size) {
    int total = 0, start = 0, equals = 0;
    for (int i = 0; i < size; i++) {
        int c = line[i];
        if (c == ' ' && i == start) start += 1;
        else if (c == '=') equals = i;
        else if (c == ';') {
            total += apply(line + start, equals - start, line + equals + 1, i - equals - 1);
            start = i + 1;
        }
    }
    return total;
}

int run(int n) {
    int total = 0;
    for (int round = 0; round < n; round++) total += parse(LINE, (int)sizeof LINE - 1 - (round & 15));
    return total;
}
