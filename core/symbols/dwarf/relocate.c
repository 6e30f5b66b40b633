#include "core/symbols/dwarf/relocate.h"

#include "core/symbols/binary/elf_symbols.h"

enum { SHT_REL = 9, SHN_LORESERVE = 0xff00, SHN_ABS = 0xfff1 };
enum { EM_PPC64 = 21, EM_S390 = 22 };

/** Not 0, since two of those would end a list in .debug_ranges. */
enum { DROPPED = 1 };

enum operation { SET, ADD, SUBTRACT };
enum { LEB128 = 0 };

struct kind {
    uint16_t machine, type;
    uint8_t operation;
    uint8_t bits; // Or LEB128.
};

/** From each machine's psABI. Other types occur only in the locations of variables, which are not read.
 * RISC-V has pairs that make a difference of two labels, since its linker may shorten the code between them.
 */
static const struct kind kinds[] = {
#define KIND(machine_, type_, operation_, bits_) \
    { .machine = (machine_), .type = (type_), .operation = (operation_), .bits = (bits_) }
    KIND(PC_EM_X86_64, 10, SET, 32),         // R_X86_64_32
    KIND(PC_EM_X86_64, 1, SET, 64),          // R_X86_64_64
    KIND(PC_EM_AARCH64, 258, SET, 32),       // R_AARCH64_ABS32
    KIND(PC_EM_AARCH64, 257, SET, 64),       // R_AARCH64_ABS64
    KIND(PC_EM_ARM, 2, SET, 32),             // R_ARM_ABS32
    KIND(PC_EM_386, 1, SET, 32),             // R_386_32
    KIND(EM_PPC64, 1, SET, 32),              // R_PPC64_ADDR32
    KIND(EM_PPC64, 38, SET, 64),             // R_PPC64_ADDR64
    KIND(EM_S390, 4, SET, 32),               // R_390_32
    KIND(EM_S390, 22, SET, 64),              // R_390_64
    KIND(PC_EM_RISCV, 1, SET, 32),           // R_RISCV_32
    KIND(PC_EM_RISCV, 2, SET, 64),           // R_RISCV_64
    KIND(PC_EM_RISCV, 33, ADD, 8),           // R_RISCV_ADD8
    KIND(PC_EM_RISCV, 34, ADD, 16),          // R_RISCV_ADD16
    KIND(PC_EM_RISCV, 35, ADD, 32),          // R_RISCV_ADD32
    KIND(PC_EM_RISCV, 36, ADD, 64),          // R_RISCV_ADD64
    KIND(PC_EM_RISCV, 37, SUBTRACT, 8),      // R_RISCV_SUB8
    KIND(PC_EM_RISCV, 38, SUBTRACT, 16),     // R_RISCV_SUB16
    KIND(PC_EM_RISCV, 39, SUBTRACT, 32),     // R_RISCV_SUB32
    KIND(PC_EM_RISCV, 40, SUBTRACT, 64),     // R_RISCV_SUB64
    KIND(PC_EM_RISCV, 60, SET, LEB128),      // R_RISCV_SET_ULEB128
    KIND(PC_EM_RISCV, 61, SUBTRACT, LEB128), // R_RISCV_SUB_ULEB128
#undef KIND
};

/** What stays the same for all relocations of a section. */
struct target {
    const struct pc_elf *elf;
    struct pc_elf_symtab symtab;
    const uint64_t *section_addresses;
    uint8_t *content;
    size_t size;
};

static const struct kind *kind_of(uint16_t machine, uint64_t type) {
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (kinds[i].machine == machine && kinds[i].type == type)
            return &kinds[i];
    return NULL;
}

static bool is_known_machine(uint16_t machine) {
    for (size_t i = 0; i < PC_COUNT(kinds); i++)
        if (kinds[i].machine == machine)
            return true;
    return false;
}

static uint64_t resolve(const struct target *target, uint64_t symbol_index, uint64_t addend) {
    struct pc_elf_symbol symbol = pc_elf_symbol_at(&target->symtab, symbol_index);
    if (symbol_index == 0 || symbol.section == SHN_ABS)
        return symbol.value + addend;
    if (symbol.section == 0 || symbol.section >= PC_MIN(target->elf->sections.count, SHN_LORESERVE))
        return DROPPED;
    if (!(target->elf->sections.at[symbol.section].flags & PC_SHF_ALLOC))
        return symbol.value + addend; // An offset in another debug section.
    uint64_t start = target->section_addresses[symbol.section];
    return start == UINT64_MAX ? DROPPED : PC_DWARF_MODULE_BASE + start + symbol.value + addend;
}

/** A LEB128 keeps its length. */
static void store(uint8_t *at, size_t bytes, bool is_leb128, bool big_endian, uint64_t value) {
    for (size_t i = 0; i < bytes; i++, value >>= is_leb128 ? 7 : 8) {
        if (is_leb128)
            at[i] = (uint8_t)((value & 0x7f) | (i + 1 < bytes ? 0x80 : 0));
        else
            at[big_endian ? bytes - 1 - i : i] = (uint8_t)value;
    }
}

static bool apply(const struct target *target, struct pc_cursor *entry, bool has_addend) {
    const struct pc_elf *elf = target->elf;
    uint64_t offset = pc_elf_word(elf, entry);
    uint64_t info = pc_elf_word(elf, entry);
    uint64_t addend = has_addend ? pc_elf_word(elf, entry) : 0;
    const struct kind *kind = kind_of(elf->machine, elf->is_64 ? (uint32_t)info : (uint8_t)info);
    if (!kind || entry->failed)
        return !entry->failed;

    struct pc_bytes rest = pc_bytes_after(pc_bytes_of(target->content, target->size), offset);
    struct pc_cursor field = pc_cursor_over(rest, elf->big_endian);
    uint64_t old = kind->bits == LEB128 ? pc_cursor_varint(&field)
                   : kind->bits == 8    ? pc_cursor_u8(&field)
                   : kind->bits == 16   ? pc_cursor_u16(&field)
                   : kind->bits == 32   ? pc_cursor_u32(&field)
                                        : pc_cursor_u64(&field);
    if (field.failed)
        return false;
    uint64_t value = resolve(target, info >> (elf->is_64 ? 32 : 8), has_addend ? addend : old);
    if (kind->operation != SET)
        value = kind->operation == ADD ? old + value : old - value;
    store(target->content + offset, rest.size - field.left, kind->bits == LEB128, elf->big_endian, value);
    return true;
}

static const struct pc_elf_section *relocations_of(const struct pc_elf *elf,
                                                   const struct pc_elf_section *section) {
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct pc_elf_section *other = &elf->sections.at[i];
        if ((other->type == PC_SHT_RELA || other->type == SHT_REL) &&
            other->info == (size_t)(section - elf->sections.at))
            return other;
    }
    return NULL;
}

bool pc_dwarf_relocate(struct pc_elf *elf, const uint64_t *section_addresses,
                       const struct pc_elf_section *section, uint8_t *content, size_t size) {
    const struct pc_elf_section *relocations = relocations_of(elf, section);
    if (!relocations || relocations->size == 0)
        return true;
    // The relocations are larger than the section itself, so they are not kept.
    struct pc_arena scratch = {.ctx = elf->arena->ctx};
    struct target target = {.elf = elf,
                            .symtab = pc_elf_symtab(elf, PC_SHT_SYMTAB),
                            .section_addresses = section_addresses,
                            .size = size};
    target.content = content;
    uint64_t bytes = pc_elf_content_size(elf, relocations);
    uint8_t *entries = pc_symbols_allocate(&scratch, bytes, 1);
    bool sound = is_known_machine(elf->machine) && target.symtab.count && entries &&
                 pc_elf_read_content(elf, relocations, bytes, entries);
    struct pc_cursor c = pc_cursor_over(pc_bytes_of(entries, sound ? (size_t)bytes : 0), elf->big_endian);
    while (sound && c.left)
        sound = apply(&target, &c, relocations->type == PC_SHT_RELA);
    pc_arena_release(&scratch);
    return sound;
}
