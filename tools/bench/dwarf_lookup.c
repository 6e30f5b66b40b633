// dwarf_lookup READER [OPTION...] FILE < ADDRESSES: the source frames at each address, by one of several
// readers.
//
// It is what tools/bench/dwarf.py measures, and what the tests in tests/interop compare with other tools.
// READER is `libdw`, or one of perfconv's own: `dwarf`, `go` or `breakpad`. Addresses are in hex, one a line.
// Each gives a line of fields with tabs between them: for each frame its function, file, line and start line.
//
//     --count              print only the reader's CPU seconds, and how many frames had a function, file and
//     line
//     --supplement FILE    the file that dwz made
//     --split FILE         a .dwo or .dwp file to offer; may be repeated
#include "core/symbols/binary/elf_symbols.h"
#include "core/symbols/breakpad/breakpad.h"
#include "core/symbols/dwarf/dwarf.h"
#include "core/symbols/go/gopclntab.h"
#include "tools/bench/dwarf_libdw.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct run {
    struct pc_arena arena;
    const char *path, *supplement;
    PC_VEC(const char *) split_files;
    bool only_counts;
    pc_u64_vec addresses;
    uint64_t functions, files, lines;
};

static _Noreturn void die(const char *subject, const char *problem) {
    fprintf(stderr, "dwarf_lookup: %s: %s\n", subject, problem);
    exit(1);
}

static struct pc_byte_range file_at(struct run *run, const char *path) {
    struct pc_byte_range range;
    if (!pc_byte_range_of_file(run->arena.ctx, path, &range))
        die(path, "cannot be opened");
    return range;
}

static struct pc_elf *elf_at(struct run *run, const char *path) {
    struct pc_elf *elf = pc_elf_open(&run->arena, file_at(run, path));
    if (!elf)
        die(path, "is no ELF file");
    return elf;
}

static void report(struct run *run, const struct pc_source_frame *frames, size_t count) {
    for (const struct pc_source_frame *frame = frames; frame < frames + count; frame++) {
        run->functions += frame->function != NULL;
        run->files += frame->file != NULL;
        run->lines += frame->line != 0;
        if (!run->only_counts)
            printf("%s%s\t%s%s%s\t%" PRIu32 "\t%" PRIu32, frame == frames ? "" : "\t",
                   frame->function ? frame->function : "", frame->folder ? frame->folder : "",
                   frame->folder ? "/" : "", frame->file ? frame->file : "", frame->line, frame->start_line);
    }
    if (!run->only_counts)
        putchar('\n');
}

static void offer_split_files(void *user, const struct pc_dwarf_request *request) {
    struct run *run = user;
    for (size_t i = 0; i < run->split_files.count; i++)
        if (pc_dwarf_offer(request, file_at(run, run->split_files.at[i])))
            return;
}

static void use_dwarf(struct run *run) {
    struct pc_elf *elf = elf_at(run, run->path);
    struct pc_dwarf *dwarf = pc_dwarf_create(&(struct pc_dwarf_files){
        .elf = elf,
        .supplement = run->supplement ? elf_at(run, run->supplement) : NULL,
        .section_addresses = elf->type == PC_ET_REL ? pc_elf_module_layout(&run->arena, elf) : NULL,
        .finder = {.find = offer_split_files, .user = run}});
    if (!dwarf)
        die(run->path, "has no DWARF");
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    for (size_t i = 0; i < run->addresses.count; i++)
        report(run, frames, pc_dwarf_frames(dwarf, run->addresses.at[i], frames));
    const char *section = NULL;
    uint64_t offset = 0;
    if (pc_dwarf_damage(dwarf, &section, &offset))
        die(run->path,
            pc_arena_printf(&run->arena, "is damaged at offset %" PRIu64 " of %s", offset, section));
    pc_dwarf_destroy(dwarf);
}

static void use_go(struct run *run) {
    struct pc_go *go = pc_go_create(elf_at(run, run->path));
    if (!go)
        die(run->path, "has no table of Go functions");
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    for (size_t i = 0; i < run->addresses.count; i++)
        report(run, frames, pc_go_frames(go, run->addresses.at[i], frames));
    pc_go_destroy(go);
}

static void use_breakpad(struct run *run) {
    struct pc_breakpad *breakpad = pc_breakpad_create(run->arena.ctx, file_at(run, run->path));
    if (!breakpad)
        die(run->path, "is no symbol file");
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    for (size_t i = 0; i < run->addresses.count; i++) {
        size_t count = pc_breakpad_frames(breakpad, run->addresses.at[i], frames);
        uint64_t start = 0;
        uint64_t size = 0;
        if (count == 0) { // A PUBLIC has only its name.
            frames[0] = (struct pc_source_frame){0};
            count = pc_breakpad_function(breakpad, run->addresses.at[i], &frames[0].function, &start, &size);
        }
        report(run, frames, count);
    }
    pc_breakpad_destroy(breakpad);
}

static void use_libdw(struct run *run) {
#if PC_HAVE_LIBDW
    struct libdw_reader reader;
    if (!libdw_reader_init(&reader, &run->arena, run->path))
        die(run->path, dwarf_errmsg(-1));
    struct pc_source_frame frames[PC_MAX_SOURCE_FRAMES];
    for (size_t i = 0; i < run->addresses.count; i++)
        report(run, frames, libdw_frames(&reader, run->addresses.at[i], frames));
    libdw_reader_deinit(&reader);
#else
    die(run->path, "this was built without libdw");
#endif
}

static void read_arguments(struct run *run, char **arguments) {
    for (; arguments[1]; arguments++) {
        if (strcmp(*arguments, "--count") == 0)
            run->only_counts = true;
        else if (arguments[2] && strcmp(*arguments, "--supplement") == 0)
            run->supplement = *++arguments;
        else if (arguments[2] && strcmp(*arguments, "--split") == 0)
            PC_VEC_PUSH(&run->arena, &run->split_files, *++arguments);
        else
            die(*arguments, "is no option");
    }
    run->path = *arguments;
}

int main(int argc, char **argv) {
    if (argc < 3)
        die("usage", "dwarf_lookup READER [OPTION...] FILE < ADDRESSES");
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct run run = {.arena = {.ctx = &ctx}};
    read_arguments(&run, argv + 2);
    for (char line[64]; fgets(line, sizeof line, stdin);)
        PC_VEC_PUSH(&run.arena, &run.addresses, strtoull(line, NULL, 16));

    clock_t start = clock();
    if (strcmp(argv[1], "dwarf") == 0)
        use_dwarf(&run);
    else if (strcmp(argv[1], "go") == 0)
        use_go(&run);
    else if (strcmp(argv[1], "breakpad") == 0)
        use_breakpad(&run);
    else if (strcmp(argv[1], "libdw") == 0)
        use_libdw(&run);
    else
        die(argv[1], "is no reader");
    if (!pc_ok(&ctx))
        die(run.path, ctx.error);
    if (ctx.went_without)
        die(run.path, "is damaged or too large");
    if (run.only_counts)
        printf("%.4f %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", (double)(clock() - start) / CLOCKS_PER_SEC,
               run.functions, run.files, run.lines);
    pc_arena_release(&run.arena);
    return 0;
}
