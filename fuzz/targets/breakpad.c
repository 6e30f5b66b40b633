// A Breakpad symbol file.
#include "core/symbols/breakpad/breakpad.h"

#include <stdlib.h>

enum { PLACES = 64 };

/** Lets the sanitizer see whether it ends within its memory. */
static void read_text(const char *text) {
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

static void look_up(struct pc_breakpad *breakpad, uint64_t address) {
    const char *name = NULL;
    uint64_t start = 0;
    uint64_t size = 0;
    if (pc_breakpad_function(breakpad, address, &name, &start, &size) && address - start >= size)
        abort();
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    size_t count = pc_breakpad_frames(breakpad, address, frames);
    if (count && frames[count - 1].function != name)
        abort();
    read_text(name);
    while (count--) {
        read_text(frames[count].function);
        read_text(frames[count].file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 64 << 20, .unpacked_bytes = 1 << 20});
    struct pc_arena arena = {.ctx = &ctx};
    bool is_whole = false;
    read_text(pc_breakpad_build_id(&arena, pc_bytes_of(data, size), &is_whole));
    struct pc_breakpad *breakpad = pc_breakpad_create(&ctx, pc_byte_range_of(pc_bytes_of(data, size)));
    uint64_t start = 0;
    uint64_t end = 0;
    if (breakpad && pc_breakpad_code_range(breakpad, &start, &end))
        for (uint64_t place = 0; place <= PLACES; place++)
            look_up(breakpad, start + (end - start + PLACES - 1) / PLACES * place);
    pc_breakpad_destroy(breakpad);
    pc_arena_release(&arena);
    if (ctx.used_bytes)
        abort();
    return 0;
}
