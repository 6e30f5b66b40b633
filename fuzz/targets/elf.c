// An ELF file: headers, symbols, PLT, MiniDebugInfo, compressed sections, and lines and inlined calls.
#include "core/model/job.h"
#include "core/symbols/binary/binary.h"

#include <stdlib.h>

enum { MAX_SECTIONS = 32, PLACES_A_SECTION = 8 };

/** Lets the sanitizer see whether it ends within its memory. */
static void read_text(const char *text) {
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

static void look_up(struct pc_binary *binary, uint64_t vaddr) {
    struct pc_symbol_match match = pc_binary_symbol(binary, vaddr, false);
    read_text(match.name);
    if (match.name && match.offset >= match.size)
        abort();
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    for (size_t i = pc_binary_frames(binary, NULL, vaddr, frames); i--;) {
        read_text(frames[i].function);
        read_text(frames[i].file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_options options = pc_fuzz_options();
    struct pc_context ctx;
    const struct pc_limits limits = pc_limits_of(&options);
    pc_context_init(&ctx, &limits);
    struct pc_binary *binary =
        pc_binary_create(&ctx, &(struct pc_binary_files){.elf = pc_byte_range_of(pc_bytes_of(data, size))});
    struct pc_elf *elf = binary ? binary->elf : NULL;
    (void)pc_binary_cost(elf, NULL, NULL);
    for (size_t i = 0; elf && i < PC_MIN(elf->sections.count, MAX_SECTIONS); i++) {
        const struct pc_elf_section *section = &elf->sections.at[i];
        uint64_t vaddr = section->address;
        read_text(section->name);
        pc_elf_offset_to_vaddr(elf, section->offset, &vaddr);
        pc_elf_load_vaddr(elf, vaddr, section->size);
        for (uint64_t place = 0; place < PLACES_A_SECTION && section->flags & PC_SHF_EXECINSTR; place++)
            look_up(binary, vaddr + section->size / PLACES_A_SECTION * place);
    }
    pc_binary_destroy(binary);
    return 0;
}
