// Boots an emulated board, then prints the result of run(n) and the nanoseconds that it took.
// Under QEMU's `-icount shift=0` those are instructions. QEMU fills in the data and zeroes the rest.
#include "engine.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern const struct { int n; uint32_t size; uint8_t program[]; } payload;
extern char stack_top[];
void boot(void);

#if defined(__riscv)
enum { TICKS_PER_MICROSECOND = 10 };
static void set_up(void) {}
static uint32_t ticks(void) { return REGISTER(0x0200bff8); }
#elif defined(__ARM_ARCH_6M__)
enum { TICKS_PER_MICROSECOND = 8 };
static void set_up(void) {
    REGISTER(0x40008508) = 3; // 32 bits
    REGISTER(0x40008510) = 1; // half of 16 MHz
    REGISTER(0x40008000) = 1;
}
static uint32_t ticks(void) {
    REGISTER(0x40008040) = 1;
    return REGISTER(0x40008540);
}
#else
enum { TICKS_PER_MICROSECOND = 25 };
static void set_up(void) {
    REGISTER(0xe000ed88) = 0xf << 20; // the floating-point unit
    REGISTER(0x40000008) = UINT32_MAX;
    REGISTER(0x40000000) = 1;
}
static uint32_t ticks(void) { return ~REGISTER(0x40000004); }
#endif

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_EXIT = 0x18, FAILED = 0x20023, DONE = 0x20026 };

static uintptr_t semihost(uintptr_t operation, const void *parameter) {
#if defined(__riscv)
    register uintptr_t first __asm__("a0") = operation;
    register const void *second __asm__("a1") = parameter;
    __asm__ volatile(".balign 16; .option push; .option norvc; slli x0, x0, 31; ebreak; srai x0, x0, 7; .option pop"
                     : "+r"(first) : "r"(second) : "memory");
#else
    register uintptr_t first __asm__("r0") = operation;
    register const void *second __asm__("r1") = parameter;
    __asm__ volatile("bkpt 0xab" : "+r"(first) : "r"(second) : "memory");
#endif
    return first;
}

static void fail(void) { semihost(SYS_EXIT, (void *)FAILED); }

#if defined(__riscv)
__asm__(".pushsection .vectors, \"ax\"; la sp, stack_top; j boot; .popsection");
#else
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {stack_top, boot, fail, fail};
#endif

static void print(int64_t value) {
    char text[24], *end = text + sizeof text, *start = end;
    uint64_t rest = value < 0 ? -value : value;
    *--start = ' ';
    do *--start = '0' + rest % 10; while (rest /= 10);
    if (value < 0) *--start = '-';
    uintptr_t console = semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t) ":tt", 4, 3});
    semihost(SYS_WRITE, (uintptr_t[]){console, (uintptr_t)start, end - start});
}

void boot(void) {
    set_up();
    if (load(payload.program, payload.size)) fail();
    uint32_t start = ticks();
    int result = run(payload.n);
    uint64_t elapsed = ticks() - start;
    print(result);
    print(elapsed * 1000 / TICKS_PER_MICROSECOND);
    semihost(SYS_EXIT, (void *)DONE);
}
