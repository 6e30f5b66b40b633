// Included before each of the library's files.
//
// The library asks for the rows of its tables ahead of their use, so that the waits for memory overlap.
// WebAssembly has no such instruction, but a load whose result is not used does much the same.
#pragma once

static inline void pc_wasm_prefetch(const void *address) {
    // Unlike a prefetch, a load beyond the memory would trap.
    if ((unsigned long)address >> 16 < __builtin_wasm_memory_size(0))
        (void)*(const volatile char *)address;
}

#define XXH_NO_PREFETCH // It reads in order, which the processor foresees.
#define __builtin_prefetch(address) pc_wasm_prefetch(address)
