// The DWARF reader on small files from real compilers, which fuzz/seeds/dwarf/README.md describes. Unlike
// tests/interop/test_dwarf.py this needs no tools, so it also runs on the emulated machines.
#include "core/base/text.h"
#include "core/symbols/binary/elf_symbols.h"
#include "core/symbols/dwarf/dwarf.h"
#include "tests/support/test.h"

#define SEPARATOR "--second file--"
enum { LAST_ADDRESS = 0x1000 };

static const char *const seeds[] = {"gcc-5-lto", "clang-5-64-bit", "powerpc-4",  "dwo-4",       "dwp-5",
                                    "dwz",       "dwz-5",          "arm-module", "riscv-module"};

struct fixture {
    struct pc_context ctx;
    struct pc_arena arena;
    struct pc_byte_range first, second;
    struct pc_dwarf *dwarf;
};

static void offer(void *user, const struct pc_dwarf_request *request) {
    pc_dwarf_offer(request, ((struct fixture *)user)->second);
}

/** Both files are on disk, from where units are read one by one. */
static void fixture_init(struct fixture *f, const char *seed) {
    *f = (struct fixture){.arena = {.ctx = &f->ctx}};
    pc_context_init(&f->ctx, NULL);
    const char *path = pc_test_source_path(pc_arena_printf(pc_test_arena(), "fuzz/seeds/dwarf/%s", seed));
    struct pc_bytes content = pc_test_read(path);
    size_t first_size = PC_MIN(pc_text_find(content, SEPARATOR), content.size);
    size_t second_start = PC_MIN(first_size + strlen(SEPARATOR), content.size);
    struct pc_byte_range whole;
    REQUIRE(pc_byte_range_of_file(&f->ctx, path, &whole) &&
            pc_byte_range_part(&whole, 0, first_size, &f->first) &&
            pc_byte_range_part(&whole, second_start, content.size - second_start, &f->second));
}

static void open_dwarf(struct fixture *f) {
    struct pc_dwarf_files files = {.elf = pc_elf_open(&f->arena, f->first),
                                   .supplement = pc_elf_open(&f->arena, f->second),
                                   .finder = {.find = offer, .user = f}};
    if (files.elf && files.elf->type == PC_ET_REL)
        files.section_addresses = pc_elf_module_layout(&f->arena, files.elf);
    f->dwarf = files.elf ? pc_dwarf_create(&files) : NULL;
}

static void fixture_deinit(struct fixture *f) {
    pc_dwarf_destroy(f->dwarf);
    pc_arena_release(&f->arena);
    CHECK_INT(f->ctx.used_bytes, 0);
}

/** A line for each address, such as "inner shapes.hpp:9 (8) < outer shapes.hpp:24 (23)". */
static const char *all_frames(struct fixture *f) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    for (uint64_t address = 0; f->dwarf && address < LAST_ADDRESS; address++) {
        struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
        size_t count = pc_dwarf_frames(f->dwarf, address, frames);
        for (size_t i = 0; i < count; i++) {
            struct pc_bytes file = pc_text_basename(pc_bytes_str(frames[i].file));
            pc_buffer_printf(&out, "%s%s %.*s:%u (%u)", i ? " < " : "",
                             frames[i].function ? frames[i].function : "?", (int)file.size,
                             (const char *)file.data, frames[i].line, frames[i].start_line);
        }
        pc_buffer_char(&out, '\n');
    }
    return pc_buffer_cstr(&out);
}

/** The lines are those of tests/interop/dwarf_sources/include/shapes.hpp. */
static void test_inlined_calls(void) {
    for (size_t i = 0; i < PC_COUNT(seeds); i++) {
        struct fixture f;
        fixture_init(&f, seeds[i]);
        open_dwarf(&f);
        CHECK_ROW(seeds[i], strstr(all_frames(&f), "\n_ZN6shapes7checkedEi shapes.hpp:11 (8) < "
                                                   "_ZNK6shapes3Box4sideEv shapes.hpp:24 (23) < "
                                                   "_ZNK6shapes3Box6volumeEv shapes.hpp:28 (27)\n"));
        CHECK_ROW(seeds[i], pc_ok(&f.ctx) && !f.ctx.went_without);
        fixture_deinit(&f);
    }
}

static void test_every_allocation_may_fail(void) {
    static const char *const some[] = {"dwp-5", "dwz", "riscv-module"};
    for (size_t i = 0; i < PC_COUNT(some); i++) {
        bool failed = true;
        long nth = 1;
        for (; failed; nth++) {
            struct fixture f;
            fixture_init(&f, some[i]);
            f.ctx.fail_at[PC_FAULT_ALLOC] = nth;
            open_dwarf(&f);
            struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
            for (uint64_t address = 0; f.dwarf && address < LAST_ADDRESS; address += 16)
                pc_dwarf_frames(f.dwarf, address, frames);
            failed = f.ctx.fail_at[PC_FAULT_ALLOC] == 0;
            CHECK_INT(f.ctx.status, failed ? PC_E_NOMEM : PC_OK);
            fixture_deinit(&f);
        }
        CHECK_ROW(some[i], nth > 50);
    }
}

PC_TEST_MAIN(TEST(test_inlined_calls), TEST(test_every_allocation_may_fail))
