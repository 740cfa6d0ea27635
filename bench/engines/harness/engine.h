// What the harnesses need of an engine, and what they give it.
#include <stddef.h>
#include <stdint.h>

// Prepares a fresh instance of a program, and returns 0 if it could.
int load(const uint8_t *program, size_t size);
// Calls the program's `run`. Only this is measured.
int run(int n);

void pin_write(int pin, int level);
int pin_read(int pin);
