// Our reading of call frame information against libdw's, at every address of real binaries.
#include "core/symbols/binary/elf.h"
#include "core/unwind/cfi.h"
#include "tests/core/unwind/frames.h"

#include <stdio.h>
#include <stdlib.h>

#if PC_HAVE_LIBDW
#include <dwarf.h>
#include <elfutils/libdw.h>

static bool same_cfa(const struct pc_place *ours, Dwarf_Frame *frame) {
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0)
        return false;
    if (count != 1 || ops[0].atom != DW_OP_bregx)
        return ours->kind == PC_PLACE_IS_EXPRESSION;
    return ours->kind == PC_PLACE_IN_REGISTER && ours->base == ops[0].number &&
           ours->number == (int64_t)ops[0].number2;
}

/** libdw fills the columns that a table leaves out from the ABI, so only memory slots are compared. */
static bool same_slot(const struct pc_place *ours, Dwarf_Frame *frame, int column) {
    Dwarf_Op memory[3], *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, column, memory, &ops, &count) != 0)
        return false;
    if (ops != memory || count == 0 || ops[0].atom != DW_OP_call_frame_cfa ||
        ops[count - 1].atom == DW_OP_stack_value)
        return ours->kind != PC_PLACE_AT_OFFSET;
    return ours->kind == PC_PLACE_AT_OFFSET && ours->number == (count == 2 ? (int64_t)ops[1].number : 0);
}

static bool same_row(const struct pc_machine *machine, const struct pc_row *row, Dwarf_Frame *frame) {
    bool signal = false;
    bool same = dwarf_frame_info(frame, NULL, NULL, &signal) == row->return_column &&
                signal == ((row->flags & PC_RULE_SIGNAL) != 0) && same_cfa(&row->cfa, frame);
    for (int column = 0; same && column < PC_COLUMNS; column++)
        same = !(machine->tracked >> column & 1) || same_slot(&row->columns[column], frame, column);
    return same;
}

static struct pc_loaded_bytes region_of(struct pc_elf *elf, const char *name) {
    struct pc_elf_section *section = pc_elf_find(elf, name);
    return (struct pc_loaded_bytes){pc_elf_content(elf, section), section ? section->address : 0};
}

/** Returns the number of addresses with a row. */
static size_t compare_text(struct pc_elf *elf, struct pc_cfi *ours, Dwarf_CFI *theirs, enum pc_arch arch) {
    enum { MOST_ADDRESSES = 100000 };
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    REQUIRE(text && theirs);
    size_t rows = 0;
    for (uint64_t at = text->address; at < text->address + text->size;
         at += text->size / MOST_ADDRESSES + 1) {
        struct pc_row row;
        Dwarf_Frame *frame = NULL;
        bool found = pc_cfi_find(elf->arena, ours, machine_of(arch), at, &row) == PC_LOOKUP_FOUND;
        bool same = dwarf_cfi_addrframe(theirs, at, &frame) == 0
                        ? found && same_row(machine_of(arch), &row, frame)
                        : !found;
        free(frame);
        if (!CHECK_ROW(same ? "" : pc_arena_printf(elf->arena, "at %#llx", (unsigned long long)at), same))
            break;
        rows += found;
    }
    return rows;
}

static size_t compare_file(const char *path, enum pc_arch arch, bool debug_frame) {
    struct pc_bytes bytes = pc_test_read(path);
    struct pc_elf *elf = pc_elf_open(pc_test_arena(), pc_byte_range_of(bytes));
    REQUIRE(elf);
    struct pc_cfi ours;
    const struct pc_cfi_section section = {region_of(elf, debug_frame ? ".debug_frame" : ".eh_frame"),
                                           debug_frame, elf->big_endian, machine_of(arch)->word_bytes};
    pc_cfi_init(&ours, section, debug_frame ? (struct pc_loaded_bytes){0} : region_of(elf, ".eh_frame_hdr"));

    elf_version(EV_CURRENT);
    Elf *image = elf_memory(pc_arena_copy(pc_test_arena(), bytes.data, bytes.size), bytes.size);
    Dwarf *dwarf = debug_frame ? dwarf_begin_elf(image, DWARF_C_READ, NULL) : NULL;
    Dwarf_CFI *theirs = debug_frame ? dwarf_getcfi(dwarf) : dwarf_getcfi_elf(image);
    size_t rows = compare_text(elf, &ours, theirs, arch);
    if (debug_frame)
        dwarf_end(dwarf);
    else
        dwarf_cfi_end(theirs);
    elf_end(image);
    return rows;
}

static void test_the_corpus(void) {
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/x86_64"), PC_ARCH_X86_64, false) > 300);
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/i386"), PC_ARCH_X86, false) > 300);
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/arm64"), PC_ARCH_ARM64, false) > 300);
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/riscv64"), PC_ARCH_RISCV64, false) > 300);
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/thumb-debug-frame"), PC_ARCH_ARM, true) >
          300);
    CHECK(compare_file(pc_test_source_path("corpus/unwind/symfs/x86_64-debug-frame"), PC_ARCH_X86_64, true) >
          300);
}

/** These have tables written by hand, and signal frames. */
static void test_debians_c_libraries(void) {
    static const struct {
        const char *path;
        enum pc_arch arch;
    } libraries[] = {
        {"/usr/lib/x86_64-linux-gnu/libc.so.6", PC_ARCH_X86_64},
        {"/usr/i686-linux-gnu/lib/libc.so.6", PC_ARCH_X86},
        {"/usr/aarch64-linux-gnu/lib/libc.so.6", PC_ARCH_ARM64},
        {"/usr/riscv64-linux-gnu/lib/libc.so.6", PC_ARCH_RISCV64},
    };
    for (size_t i = 0; i < PC_COUNT(libraries); i++) {
        struct pc_byte_range unused;
        if (pc_byte_range_of_file(pc_test_arena()->ctx, libraries[i].path, &unused))
            CHECK_ROW(libraries[i].path, compare_file(libraries[i].path, libraries[i].arch, false) > 1000);
        else
            printf("skipped: there is no %s\n", libraries[i].path);
    }
}

PC_TEST_MAIN(TEST(test_the_corpus), TEST(test_debians_c_libraries))
#else
int main(void) {
    puts("skipped: built without libdw");
    return 0;
}
#endif
