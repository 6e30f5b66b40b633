// Go's table of functions in an ELF file.
#include "core/symbols/go/gopclntab.h"

#include <stdlib.h>

enum { PLACES = 128 };

/** Lets the sanitizer see whether it ends within its memory. */
static void read_text(const char *text) {
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

static void look_up(struct pc_go *go, uint64_t vaddr) {
    const char *name = NULL;
    uint64_t start = 0;
    uint64_t size = 0;
    if (pc_go_function(go, vaddr, &name, &start, &size) && vaddr - start >= size)
        abort();
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    size_t count = pc_go_frames(go, vaddr, frames);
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
    struct pc_elf *elf = pc_elf_open(&arena, pc_byte_range_of(pc_bytes_of(data, size)));
    struct pc_go *go = elf ? pc_go_create(elf) : NULL;
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    for (uint64_t place = 0; go && text && place < PLACES; place++)
        look_up(go, text->address + 2 * place);
    pc_go_destroy(go);
    pc_arena_release(&arena);
    if (ctx.used_bytes)
        abort();
    return 0;
}
