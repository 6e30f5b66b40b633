#include "core/base/large_stack.h"

#include <stdlib.h>

#if PC_HAS_LARGE_STACK

/** With room for a signal handler. Like a thread's stack it is not on the budget, and few pages are touched.
 */
enum { STACK_BYTES = 3 << 19, STACK_ALIGNMENT = 16 };

/** Calls `function(argument)` with the stack pointer at `top`. The frame pointer holds the way back. */
__attribute__((visibility("hidden"))) void pc_switch_stack(void *argument, void (*function)(void *),
                                                           void *top) __asm__("pc_switch_stack");

// clang-format off
#if defined(__x86_64__)
__asm__(".text\n.p2align 4\npc_switch_stack:\n"
        ".cfi_startproc\n"
        "pushq %rbp\n"
        ".cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
        "movq %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "movq %rdx, %rsp\n"
        "callq *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n");
#elif defined(__aarch64__)
__asm__(".text\n.p2align 2\npc_switch_stack:\n"
        ".cfi_startproc\n"
        "stp x29, x30, [sp, #-16]!\n"
        "mov x29, sp\n"
        ".cfi_def_cfa w29, 16\n.cfi_offset w30, -8\n.cfi_offset w29, -16\n"
        "mov sp, x2\n"
        "blr x1\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], #16\n"
        "ret\n"
        ".cfi_endproc\n");
#else // These instructions are the same in Arm and in Thumb-2.
__asm__(".text\n.p2align 2\n.syntax unified\n.type pc_switch_stack, %function\npc_switch_stack:\n"
        "push {r7, lr}\n"
        "mov r7, sp\n"
        "mov sp, r2\n"
        "blx r1\n"
        "mov sp, r7\n"
        "pop {r7, pc}\n");
#endif
// clang-format on

/** NULL if there is none. */
static void *take_spare(struct pc_spare_stacks *spares) {
    void *stack = NULL;
    for (size_t i = 0; spares && !stack && i < PC_COUNT(spares->blocks); i++)
        stack = atomic_exchange(&spares->blocks[i], NULL);
    return stack;
}

static void keep_spare(struct pc_spare_stacks *spares, void *stack) {
    for (size_t i = 0; spares && stack && i < PC_COUNT(spares->blocks); i++)
        stack = atomic_exchange(&spares->blocks[i], stack);
    free(stack);
}

void pc_call_on_large_stack(struct pc_context *ctx, void (*function)(void *argument), void *argument) {
    char *stack = take_spare(ctx->spare_stacks);
    if (!stack && !(stack = malloc(STACK_BYTES))) {
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
        return;
    }
    pc_switch_stack(argument, function, stack + STACK_BYTES - (uintptr_t)stack % STACK_ALIGNMENT);
    keep_spare(ctx->spare_stacks, stack);
}

#else

void pc_call_on_large_stack(struct pc_context *ctx, void (*function)(void *argument), void *argument) {
    (void)ctx;
    function(argument);
}

#endif

void pc_spare_stacks_deinit(struct pc_spare_stacks *spares) {
    for (size_t i = 0; i < PC_COUNT(spares->blocks); i++)
        free(atomic_load(&spares->blocks[i]));
}
