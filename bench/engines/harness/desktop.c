// usage: engine PROGRAM N. Prints the result of run(N) and its least CPU time in nanoseconds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "engine.h"

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int count, char **arguments) {
    static uint8_t program[1 << 16];
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 1;
    size_t size = fread(program, 1, sizeof program, file);
    int n = atoi(arguments[2]), result = 0;
    long long least = 1LL << 62;
    for (int round = 0; round < 100; round++) {
        if (load(program, size)) return 1;
        long long start = now();
        result = run(n);
        long long time = now() - start;
        if (time < least) least = time;
    }
    printf("%d %lld\n", result, least);
}
