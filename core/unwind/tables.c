#include "core/unwind/tables.h"

#include "core/unwind/cfi.h"
#include "core/unwind/exidx.h"
#include "core/unwind/instructions.h"

/** In the order in which they are asked. Each is opened only when those before it have no answer. */
enum source { EH_FRAME, DEBUG_FRAME, DEBUG_FILE, MINI_DEBUG, SOURCES };

struct tables {
    struct pc_binary *binary;
    const struct pc_machine *machine;
    struct pc_cfi cfi[SOURCES];
    struct pc_exidx exidx;
    bool cfi_open[SOURCES], exidx_open;
    struct pc_rules rules;
    struct pc_map exits; // (vaddr, interrupted) -> 1 + kind + PC_EXIT_KINDS * rule id
};

/* ---- Opening them ---- */

static struct pc_loaded_bytes section_region(struct pc_elf *elf, const char *name) {
    struct pc_elf_section *section = pc_elf_find(elf, name);
    return section
               ? (struct pc_loaded_bytes){.bytes = pc_elf_content(elf, section), .address = section->address}
               : (struct pc_loaded_bytes){0};
}

static struct pc_loaded_bytes loaded_region(struct pc_elf *elf, uint64_t vaddr, uint64_t size) {
    return (struct pc_loaded_bytes){.bytes = pc_elf_load_vaddr(elf, vaddr, size), .address = vaddr};
}

/** A binary may have lost its section headers, but never the segment by which exceptions find a table. */
static struct pc_loaded_bytes segment_region(struct pc_elf *elf, uint32_t type) {
    const struct pc_elf_segment *segment = pc_elf_find_segment(elf, type);
    return segment ? loaded_region(elf, segment->vaddr, segment->filesz) : (struct pc_loaded_bytes){0};
}

static void open_cfi(struct tables *t, enum source source) {
    struct pc_elf *elf = t->binary->elf;
    struct pc_cfi_section section = {.is_debug_frame = source != EH_FRAME,
                                     .big_endian = elf->big_endian,
                                     .word_bytes = t->machine->word_bytes};
    struct pc_loaded_bytes header = {0};
    if (source == EH_FRAME) {
        section.region = header = segment_region(elf, PC_PT_GNU_EH_FRAME);
        uint64_t target = pc_cfi_header_target(&section);
        section.region = section_region(elf, ".eh_frame");
        if (!section.region.bytes.size && target)
            section.region = loaded_region(elf, target, UINT64_MAX);
    } else {
        if (source != DEBUG_FRAME)
            elf = source == DEBUG_FILE ? pc_binary_debug_file(t->binary) : pc_binary_mini_debug(t->binary);
        section.region = section_region(elf, ".debug_frame");
    }
    pc_cfi_init(&t->cfi[source], section, section.region.bytes.size ? header : (struct pc_loaded_bytes){0});
    t->cfi_open[source] = pc_ok(t->binary->arena.ctx);
}

static void open_exidx(struct tables *t) {
    struct pc_elf *elf = t->binary->elf;
    t->exidx = (struct pc_exidx){.index = segment_region(elf, PC_PT_ARM_EXIDX),
                                 .table = section_region(elf, ".ARM.extab"),
                                 .big_endian = elf->big_endian};
    for (size_t i = 0; !elf->sections.count && !t->exidx.table.bytes.size && i < elf->segments.count; i++) {
        const struct pc_elf_segment *segment = &elf->segments.at[i];
        if (segment->type == PC_PT_LOAD && t->exidx.index.address - segment->vaddr < segment->filesz)
            t->exidx.table = loaded_region(elf, segment->vaddr, segment->filesz);
    }
    t->exidx_open = pc_ok(t->binary->arena.ctx);
}

/* ---- Asking them ---- */

static enum pc_lookup find_in_cfi(struct tables *t, uint64_t vaddr, struct pc_row *row) {
    enum pc_lookup result = PC_LOOKUP_NONE;
    for (enum source source = EH_FRAME; source < SOURCES && result != PC_LOOKUP_FOUND; source++) {
        if (!t->cfi_open[source])
            open_cfi(t, source);
        enum pc_lookup answer = pc_cfi_find(&t->binary->arena, &t->cfi[source], t->machine, vaddr, row);
        result = answer == PC_LOOKUP_NONE ? result : answer;
    }
    return result;
}

static enum pc_lookup find_in_exidx(struct tables *t, uint64_t vaddr, struct pc_row *row) {
    if (t->machine->arch != PC_ARCH_ARM)
        return PC_LOOKUP_NONE;
    if (!t->exidx_open)
        open_exidx(t);
    return pc_exidx_find(&t->exidx, vaddr, row);
}

static bool is_in_plt(struct pc_elf *elf, uint64_t vaddr) {
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    for (size_t i = 0; i < PC_COUNT(names); i++) {
        const struct pc_elf_section *section = pc_elf_find(elf, names[i]);
        if (section && vaddr - section->address < section->size)
            return true;
    }
    return false;
}

/** Some C libraries give _start no tables. It makes its calls within a few instructions of e_entry. */
static bool is_near_entry(struct tables *t, uint64_t vaddr) {
    enum { E_ENTRY = 24, LONGEST_START = 64 };
    const struct pc_elf *elf = t->binary->elf;
    uint8_t field[8];
    if (!pc_byte_range_read(elf->arena->ctx, &elf->range, E_ENTRY, field, sizeof field))
        return false;
    uint64_t entry = elf->is_64 ? pc_load64(field, elf->big_endian) : pc_load32(field, elf->big_endian);
    return vaddr - (entry & t->machine->code_mask) < LONGEST_START;
}

/** The frame pointer of a function that has set up none is an outer one's, and would skip a caller. */
static enum pc_exit_kind exit_without_tables(struct tables *t, uint64_t vaddr, bool interrupted) {
    struct pc_symbol_match symbol = pc_binary_symbol(t->binary, vaddr, false);
    if (symbol.name) {
        struct pc_instructions prologue;
        pc_instructions_read(&prologue, t->machine, t->binary->elf, vaddr - symbol.offset);
        // V8's bytecode handlers and stubs are meant to run in the frame of the script's function.
        if (pc_instructions_set_frame_pointer(&prologue, symbol.offset) ||
            strncmp(symbol.name, "Builtins_", strlen("Builtins_")) == 0)
            return PC_EXIT_FRAME_POINTER;
    }
    if (!interrupted && is_near_entry(t, vaddr))
        return PC_EXIT_ROOT;
    return symbol.name ? PC_EXIT_FRAMELESS : PC_EXIT_FRAME_POINTER;
}

/** For the instructions that run without a frame of their function, or with an unfinished one. */
static bool find_in_code(struct tables *t, const struct pc_instructions *code, uint64_t vaddr,
                         struct pc_row *row) {
    uint64_t start = 0, end = 0;
    if (is_in_plt(t->binary->elf, vaddr)) {
        pc_instructions_row_in_plt(code, row);
        return true;
    }
    bool has_symbol = pc_binary_symbol_range(t->binary, vaddr, &start, &end);
    if (has_symbol && vaddr == start) {
        pc_row_init_at_entry(row, t->machine);
        row->flags = PC_RULE_INEXACT; // A symbol may also be a piece of a function, reached by a jump.
        return true;
    }
    if (pc_instructions_row_at_edge(code, row))
        return true;
    if (!has_symbol || t->machine->arch != PC_ARCH_ARM || vaddr - start >= PC_INSTRUCTIONS_REACH)
        return false;
    struct pc_instructions prologue;
    pc_instructions_read(&prologue, t->machine, t->binary->elf, start);
    return pc_instructions_row_in_arm_prologue(&prologue, vaddr - start, end - start, row);
}

static enum pc_exit_kind find_exit(struct tables *t, uint64_t vaddr, bool interrupted, struct pc_row *row) {
    uint64_t inside = vaddr - !interrupted; // A call may be its function's last instruction.
    enum pc_lookup cfi = find_in_cfi(t, inside, row);
    if (cfi == PC_LOOKUP_FOUND && !(row->flags & PC_RULE_SIGNAL))
        return PC_EXIT_RULE;

    struct pc_instructions code;
    pc_instructions_read(&code, t->machine, t->binary->elf, vaddr);
    // The tables that the arm64 and RISC-V vDSOs have for their trampolines omit most of the registers.
    if (pc_instructions_are_sigreturn(&code))
        return PC_EXIT_SIGRETURN;
    if (cfi == PC_LOOKUP_FOUND)
        return PC_EXIT_RULE;
    if (!code.present)
        return PC_EXIT_NO_BINARY;
    if (interrupted && find_in_code(t, &code, vaddr, row))
        return PC_EXIT_RULE;

    enum pc_lookup exidx = find_in_exidx(t, inside, row);
    if (exidx == PC_LOOKUP_FOUND) {
        row->flags |= interrupted ? PC_RULE_INEXACT : 0;
        return PC_EXIT_RULE;
    }
    if (cfi == PC_LOOKUP_GARBAGE || exidx == PC_LOOKUP_GARBAGE)
        return PC_EXIT_GARBAGE;
    if (interrupted && pc_instructions_dropped_frame_pointer(&code))
        return PC_EXIT_FRAMELESS;
    return exit_without_tables(t, inside, interrupted);
}

/** As it is kept in `exits`; 0 on failure. */
static uint32_t find_packed_exit(struct tables *t, uint64_t vaddr, bool interrupted) {
    struct pc_arena *arena = &t->binary->arena;
    struct pc_row row;
    enum pc_exit_kind kind = find_exit(t, vaddr, interrupted, &row);
    if (kind == PC_EXIT_RULE && row.columns[row.return_column].kind == PC_PLACE_UNDEFINED)
        kind = PC_EXIT_ROOT;
    uint32_t rule = kind == PC_EXIT_RULE ? pc_rules_intern(arena, &t->rules, &row) : 0;
    uint32_t packed = pc_ok(arena->ctx) ? 1 + kind + PC_EXIT_KINDS * rule : 0;
    pc_map_put(arena, &t->exits, vaddr, interrupted, packed);
    return packed;
}

static struct tables *tables_of(struct pc_binary *binary, const struct pc_machine *machine) {
    if (binary->elf->machine != machine->elf_machine || binary->elf->is_64 != (machine->word_bytes == 8))
        return NULL;
    struct tables *t = binary->unwind_cache;
    if (!t && (t = PC_NEW(&binary->arena, struct tables))) {
        t->binary = binary;
        t->machine = machine;
        binary->unwind_cache = t;
    }
    return t;
}

struct pc_exit pc_tables_find(struct pc_binary *binary, const struct pc_machine *machine, uint64_t vaddr,
                              bool interrupted) {
    struct tables *t = tables_of(binary, machine);
    uint32_t packed = t ? pc_map_get(&t->exits, vaddr, interrupted) : 0;
    if (!packed && !(t && (packed = find_packed_exit(t, vaddr, interrupted))))
        return (struct pc_exit){.kind = PC_EXIT_NO_BINARY};
    uint32_t rule = (packed - 1) / PC_EXIT_KINDS;
    return (struct pc_exit){.kind = (packed - 1) % PC_EXIT_KINDS,
                            .rule = rule ? t->rules.all.at[rule - 1] : NULL};
}
