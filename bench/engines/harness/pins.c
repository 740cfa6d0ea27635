// The firmware's side of `bitbang`: each pin is wired to the one before it.
#include "engine.h"

static volatile int levels[4];

void pin_write(int pin, int level) { levels[pin & 3] = level; }
int pin_read(int pin) { return levels[(pin - 1) & 3]; }
