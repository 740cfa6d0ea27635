// An array of structs: a binary heap of 32 periodic timers fires n times.
typedef struct { int due, period; } Timer;
static Timer heap[32];

static void sift_down(int at) {
    Timer moving = heap[at];
    while (at * 2 + 1 < 32) {
        int child = at * 2 + 1;
        if (child + 1 < 32 && heap[child + 1].due < heap[child].due) child += 1;
        if (heap[child].due >= moving.due) break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moving;
}

int run(int n) {
    for (int i = 0; i < 32; i++) heap[i] = (Timer){(i * 37) % 101, 20 + i * 7};
    for (int i = 15; i >= 0; i--) sift_down(i);
    int total = 0;
    for (int round = 0; round < n; round++) {
        total += heap[0].period;
        heap[0].due += heap[0].period;
        sift_down(0);
    }
    return total + heap[0].due;
}
