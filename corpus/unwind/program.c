// The program that record.py samples at every instruction. Each function has one caller, so a sample's
// leaf tells what its whole stack must be; tests/command/test_unwinding.py has that tree.
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __clang__
#define FUNCTION __attribute__((noinline, used))
#else
#define FUNCTION __attribute__((noipa, used))
#endif

#if defined(__arm__) || defined(NO_TABLES)
#define START(code) \
    __asm__(".text\n.globl _start\n.type _start, %function\n_start:\n" code "\n.size _start, .-_start")
#else
#define START(code) \
    __asm__(".text\n.globl _start\n.type _start, %function\n_start:\n.cfi_startproc\n.cfi_undefined " LINK \
            "\n" code "\n.cfi_endproc\n.size _start, .-_start")
#endif

// A signal trampoline without tables, as musl has.
#define RESTORER(code) \
    __asm__(".type restorer, %function\nnop\nrestorer:\n" code "\n.size restorer, .-restorer")
void restorer(void);

#if defined(__x86_64__)
#define LINK "rip"
START("xor %ebp, %ebp\ncall root\nhlt");
RESTORER("mov $15, %rax\nsyscall");
#define USES_RESTORER(flags) 1
#elif defined(__i386__)
#define LINK "eip"
START("xor %ebp, %ebp\nand $-16, %esp\ncall root\nhlt");
RESTORER("mov $173, %eax\nint $0x80");
#define USES_RESTORER(flags) ((flags)&SA_SIGINFO) // qemu 7.2 crashes in its own trampoline for these.
#elif defined(__aarch64__)
#define LINK "x30"
START("mov x29, #0\nbl root\nbrk #0");
#elif defined(__arm__)
START("mov fp, #0\nbl root\nnop");
#else
#define LINK "ra"
START("li s0, 0\ncall root\nebreak");
#endif

static volatile int sink;

FUNCTION int leaf(int n) {
    return n * sink + 1;
}

FUNCTION int calls_library(void) {
    return getppid() > 0; // The first call goes through the lazy resolver.
}

FUNCTION int saves_floats(double x) {
    double y = x * sink;
    int first = calls_library();
    return (int)(x + y * (first + calls_library()));
}

FUNCTION int large_frame(int n) {
    volatile char bytes[600];
    bytes[n] = 1;
    return saves_floats(n) + bytes[n];
}

FUNCTION int realigned_frame(int n) {
    _Alignas(64) volatile char aligned[8];
    volatile char sized[n];
    aligned[0] = sized[0] = 1;
    __asm__("" : : "r"(aligned), "r"(sized) : "memory");
    return large_frame(n) + aligned[0];
}

FUNCTION int dynamic_frame(int n) {
    volatile char sized[n];
    sized[0] = 1;
    return realigned_frame(n) + sized[0];
}

FUNCTION int saves_registers(int n) {
    int a = sink, b = sink, c = sink, d = sink;
    return leaf(n) * a + dynamic_frame(n) * b + c * d;
}

FUNCTION void in_plain_handler(void) {
    sink = 0;
}

FUNCTION void plain_handler(int number) {
    in_plain_handler();
    sink = number;
}

FUNCTION void info_handler(int number) {
    sink = number;
}

/** record.py sends SIGUSR1 during the first call, and SIGUSR2 during the second. */
FUNCTION void interrupted(void) {
    sink = sink + 1;
}

/** The C library's sigaction() would put in its own trampoline, and that library is not in the corpus. */
FUNCTION void install(int number, void (*handler)(int), unsigned long flags) {
    unsigned long action[5] = {(unsigned long)handler, flags};
#ifdef USES_RESTORER
    if (USES_RESTORER(flags)) {
        action[1] |= 0x04000000; // SA_RESTORER
        action[2] = (unsigned long)restorer;
    }
#endif
    syscall(SYS_rt_sigaction, number, action, 0, 8);
}

FUNCTION _Noreturn void last(void) {
    for (;;)
        sink = 0;
}

FUNCTION _Noreturn void ends_in_call(void) {
    sink = 0;
    last();
}

FUNCTION void root(void) {
    install(SIGUSR1, plain_handler, 0);
    install(SIGUSR2, info_handler, SA_SIGINFO);
    sink = saves_registers(sink + 8);
    interrupted();
    interrupted();
    ends_in_call();
}
