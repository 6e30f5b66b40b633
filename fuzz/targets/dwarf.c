// DWARF in an ELF file. After a separator may come a second file, which is offered as the supplement and as
// the .dwo or .dwp. Every address is looked up twice, in opposite orders, and must give the same.
#include "core/symbols/dwarf/dwarf.h"

#include "core/base/text.h"
#include "core/symbols/binary/elf_symbols.h"

#include <stdlib.h>

#define SEPARATOR "--second file--"
enum { MAX_SECTIONS = 4, PLACES_A_SECTION = 24 };

static void offer(void *second, const struct pc_dwarf_request *request) {
    volatile size_t length = strlen(request->dwo_name) + strlen(request->comp_dir);
    (void)length;
    pc_dwarf_offer(request, *(struct pc_byte_range *)second);
}

static size_t choose_addresses(const struct pc_dwarf_files *files, uint64_t *out) {
    size_t count = 0;
    for (size_t i = 0; i < files->elf->sections.count && count < MAX_SECTIONS * PLACES_A_SECTION; i++) {
        const struct pc_elf_section *section = &files->elf->sections.at[i];
        uint64_t start = files->section_addresses ? files->section_addresses[i] : section->address;
        for (uint64_t place = 0; place < PLACES_A_SECTION && section->flags & PC_SHF_EXECINSTR; place++)
            out[count++] = start + section->size / PLACES_A_SECTION * place;
    }
    return count;
}

static uint64_t add_text(uint64_t hash, const char *text) {
    return text ? pc_hash_bytes(hash, text, strlen(text)) : hash + 1;
}

/** A hash of all answers. */
static uint64_t look_up_all(const struct pc_dwarf_files *files, bool backwards) {
    uint64_t addresses[MAX_SECTIONS * PLACES_A_SECTION];
    size_t count = choose_addresses(files, addresses);
    struct pc_dwarf *dwarf = pc_dwarf_create(files);
    uint64_t sum = 0;
    for (size_t i = 0; dwarf && i < count; i++) {
        const uint64_t address = addresses[backwards ? count - 1 - i : i];
        uint64_t hash = address;
        struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
        for (size_t depth = pc_dwarf_frames(dwarf, address, frames); depth--;) {
            const struct pc_source_frame *frame = &frames[depth];
            hash = add_text(add_text(add_text(hash, frame->function), frame->file), frame->folder);
            hash = pc_hash_word(hash, (uint64_t)frame->line << 32 | frame->start_line);
        }
        sum += hash;
    }
    pc_dwarf_destroy(dwarf);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.memory_bytes = 64 << 20, .unpacked_bytes = 1 << 20});
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_bytes input = pc_bytes_of(data, size);
    struct pc_bytes first = pc_bytes_first(input, pc_text_find(input, SEPARATOR));
    struct pc_byte_range second = pc_byte_range_of(pc_bytes_after(input, first.size + strlen(SEPARATOR)));
    struct pc_dwarf_files files = {.elf = pc_elf_open(&arena, pc_byte_range_of(first)),
                                   .supplement = pc_elf_open(&arena, second),
                                   .finder = {.find = offer, .user = &second}};
    if (files.elf) {
        pc_dwarf_memory_needed(files.elf);
        if (files.elf->type == PC_ET_REL)
            files.section_addresses = pc_elf_module_layout(&arena, files.elf);
        uint64_t forwards = look_up_all(&files, false);
        // Where the allowance of work or memory runs out depends on the order of the work.
        if (look_up_all(&files, true) != forwards && !ctx.went_without && pc_ok(&ctx))
            abort();
    }
    pc_arena_release(&arena);
    if (ctx.used_bytes)
        abort();
    return 0;
}
