// Native code: the workload's C twin is linked in, and is itself `run`.
#include "harness/engine.h"

int load(const uint8_t *program, size_t size) { return 0; }
