// Runs a deeply recursive function on a stack from the heap, so that it is safe on any caller's thread.
//
// A thread of musl has 128 KiB of stack, and one of macOS 512 KiB, while a hostile name can make a demangler
// use nearly 1 MiB. Refusing such names early would also refuse long real ones. Changing the stack pointer
// around the call costs a few instructions, and needs no thread.
//
// There is code for x86-64, arm64 and arm. Elsewhere the function runs on the caller's stack; so it does on
// Windows, which checks the pointer against the thread's own bounds, and under a sanitizer.
#pragma once

#include "core/base/context.h"
#include "core/base/parallel.h"
#include "core/base/sanitizer.h"

#if (defined(__x86_64__) || defined(__aarch64__) || defined(__arm__)) && !defined(_WIN32) && !PC_SANITIZED
#define PC_HAS_LARGE_STACK 1
#else
#define PC_HAS_LARGE_STACK 0
#endif

/** `function` may use 1 MiB. If there is no memory for that, it is not called, and the context fails. */
void pc_call_on_large_stack(struct pc_context *ctx, void (*function)(void *argument), void *argument);

/** Keeps stacks between calls, one for each thread that needs one at a time. All zero is empty. */
struct pc_spare_stacks {
    _Atomic(void *) blocks[PC_MOST_THREADS];
};

void pc_spare_stacks_deinit(struct pc_spare_stacks *spares);
