#include "core/unwind/cfi.h"

#include "core/unwind/cfi_program.h"

#include <stdlib.h>

enum { PAIR_BYTES = 8, PAIR_ENCODING = 0x3b }; // DW_EH_PE_datarel | DW_EH_PE_sdata4: what all linkers write.

enum { USUAL_STEPS = 1 << 14 };

#define NO_FDE UINT64_MAX

struct header {
    uint64_t eh_frame;
    struct pc_bytes pairs;
};

static struct header read_header(const struct pc_cfi_section *section) {
    struct header header = {0};
    struct pc_cursor c = pc_cursor_over(section->region.bytes, section->big_endian);
    if (pc_cursor_u8(&c) != 1)
        return header;
    uint8_t pointer_encoding = pc_cursor_u8(&c);
    uint8_t count_encoding = pc_cursor_u8(&c);
    uint8_t pair_encoding = pc_cursor_u8(&c);
    uint64_t eh_frame = pc_cfi_read_pointer(section, &c, pointer_encoding);
    header.eh_frame = c.failed ? 0 : eh_frame;
    if (pair_encoding == PAIR_ENCODING)
        header.pairs = pc_cursor_array(&c, pc_cfi_read_pointer(section, &c, count_encoding), PAIR_BYTES);
    return header;
}

uint64_t pc_cfi_header_target(const struct pc_cfi_section *header) {
    return read_header(header).eh_frame;
}

void pc_cfi_init(struct pc_cfi *cfi, struct pc_cfi_section section, struct pc_loaded_bytes header) {
    *cfi = (struct pc_cfi){.section = section};
    section.region = header;
    cfi->search_table =
        (struct pc_loaded_bytes){.bytes = read_header(&section).pairs, .address = header.address};
}

static int compare_functions(const void *left, const void *right) {
    const struct pc_cfi_function *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void index_functions(struct pc_arena *arena, struct pc_cfi *cfi) {
    const struct pc_cfi_section *section = &cfi->section;
    cfi->functions.count = 0;
    for (size_t at = 0; at < section->region.bytes.size && pc_ok(arena->ctx);
         at = pc_cfi_next_entry(section, at)) {
        struct pc_fde fde;
        // The FDEs of functions that the linker discarded stay in .debug_frame, at address 0.
        if (pc_cfi_read_fde(section, at, &fde) && fde.start && fde.size)
            PC_VEC_PUSH(arena, &cfi->functions, (struct pc_cfi_function){.start = fde.start, .offset = at});
    }
    if (cfi->functions.count)
        qsort(cfi->functions.at, cfi->functions.count, sizeof *cfi->functions.at, compare_functions);
    cfi->indexed = pc_ok(arena->ctx); // The binary may outlive a job that fails.
}

static struct pc_cfi_function function_at(const struct pc_cfi *cfi, size_t index) {
    if (cfi->indexed)
        return cfi->functions.at[index];
    const uint8_t *pair = cfi->search_table.bytes.data + index * PAIR_BYTES;
    uint64_t start = pc_sign_extend(pc_load32(pair, cfi->section.big_endian), 32);
    uint64_t fde = pc_sign_extend(pc_load32(pair + 4, cfi->section.big_endian), 32);
    return (struct pc_cfi_function){.start = cfi->search_table.address + start,
                                    .offset = cfi->search_table.address + fde - cfi->section.region.address};
}

/** The offset of the last FDE that starts at or before `address`. */
static uint64_t find_fde(const struct pc_cfi *cfi, uint64_t code_mask, uint64_t address) {
    size_t low = 0, high = cfi->indexed ? cfi->functions.count : cfi->search_table.bytes.size / PAIR_BYTES;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((function_at(cfi, middle).start & code_mask) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? function_at(cfi, low - 1).offset : NO_FDE;
}

enum pc_lookup pc_cfi_find(struct pc_arena *arena, struct pc_cfi *cfi, const struct pc_machine *machine,
                           uint64_t address, struct pc_row *out) {
    if (!cfi->search_table.bytes.size && !cfi->indexed)
        index_functions(arena, cfi);
    uint64_t offset = find_fde(cfi, machine->code_mask, address);
    struct pc_fde fde;
    if (offset == NO_FDE)
        return PC_LOOKUP_NONE;
    if (!pc_cfi_read_fde(&cfi->section, offset, &fde))
        return PC_LOOKUP_GARBAGE;
    if (address - (fde.start & machine->code_mask) >= fde.size)
        return PC_LOOKUP_NONE;
    uint32_t steps = 0;
    bool found = pc_cfi_run(&cfi->section, &fde, machine, address, out, &steps);
    if (steps > USUAL_STEPS) // The program runs from its start for each address.
        pc_expand(arena->ctx, steps, 1);
    return found ? PC_LOOKUP_FOUND : PC_LOOKUP_GARBAGE;
}
