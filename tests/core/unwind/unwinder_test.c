// Walks over stacks that no compiler makes. tests/command/test_unwinding.py has the real ones.
#include "core/unwind/unwinder.h"

#include "tests/core/unwind/frames.h"

// Mapping n is at n * SPAN.
enum {
    SPAN = 0x100000,
    JIT = 1 * SPAN,
    ART = 2 * SPAN,
    VDSO = 3 * SPAN,
    LIBRARY = 4 * SPAN,
    DATA = 5 * SPAN
};
enum { SP = STACK_ADDRESS, MAX_WORDS = 8 };
static const char *const paths[] = {"//anon", "[anon:dalvik-jit-code-cache]", "[vdso]", "/lib/gone.so",
                                    "[heap]"};

struct example {
    const char *arch;
    uint64_t pc, fp, link;
    uint64_t stack[MAX_WORDS];
    const char *want;
    enum pc_unwind_end end;
    uint64_t pointer_auth_mask;
};

static uint32_t find_mapping(void *user, uint64_t address) {
    const uint32_t *mappings = user;
    return address / SPAN - 1 < PC_COUNT(paths) ? mappings[address / SPAN - 1] : 0;
}

static struct pc_stack_dump dump_of(const struct example *example) {
    struct pc_buffer regs = {.arena = pc_test_arena()}, stack = regs;
    bool arm64 = strcmp(example->arch, "aarch64") == 0;
    pc_buffer_le64(&regs, example->fp);
    if (arm64)
        pc_buffer_le64(&regs, example->link);
    pc_buffer_le64(&regs, SP);
    pc_buffer_le64(&regs, example->pc);
    for (size_t i = 0; i < MAX_WORDS; i++)
        pc_buffer_le64(&stack, example->stack[i]);
    return (struct pc_stack_dump){.abi = 2,
                                  .regs_mask = arm64 ? UINT64_C(0xf) << 29 : 0x7 << 6,
                                  .regs = pc_buffer_view(&regs),
                                  .stack = pc_buffer_view(&stack)};
}

static void check_walk(struct pc_symbolizer *symbolizer, struct pc_unwinder *unwinder,
                       const struct example *example) {
    uint32_t mappings[PC_COUNT(paths)];
    for (size_t i = 0; i < PC_COUNT(paths); i++) {
        struct pc_map_event map = {.start = (i + 1) * SPAN, .length = SPAN, .path = pc_bytes_str(paths[i])};
        map.kind = pc_module_kind_of_path(map.path);
        map.executable = map.start != DATA;
        mappings[i] = pc_symbolizer_add_mapping(symbolizer, 1, &map);
    }
    const struct pc_stack_dump dump = dump_of(example);
    struct pc_unwound unwound = pc_unwind(
        unwinder, &(struct pc_unwind_space){.find_mapping = find_mapping, .user = mappings, .generation = 1},
        &dump);
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (size_t i = 0; i < unwound.depth; i++)
        pc_buffer_printf(&text, "%s%llx", i ? " " : "", (unsigned long long)unwound.addresses[i]);
    CHECK_STR(pc_buffer_cstr(&text), example->want);
    CHECK_ROW(example->want, unwound.end == example->end);
}

static void check_example(const struct example *example) {
    struct pc_context ctx;
    pc_context_init(&ctx, &(struct pc_limits){.no_files = true});
    const struct pc_options options = PC_OPTIONS_INIT;
    struct pc_recording recording = {.arena.ctx = &ctx, .pointer_auth_mask = example->pointer_auth_mask};
    recording.metadata.text[PC_META_ARCH] = example->arch;
    struct pc_job job = {.ctx = &ctx,
                         .options = &options,
                         .surroundings = &(struct pc_surroundings){0},
                         .plan = pc_plan_for((struct pc_needs){0}, &options),
                         .report = pc_report_create(),
                         .profile = pc_profile_create(&ctx)};
    struct pc_binary_cache *binaries = pc_binary_cache_create(&ctx);
    struct pc_symbolizer *symbolizer = pc_symbolizer_create(&job, binaries, &recording, NULL);
    struct pc_unwinder *unwinder = pc_unwinder_create(&job, symbolizer, &recording);
    check_walk(symbolizer, unwinder, example);
    pc_unwinder_report(unwinder);
    CHECK(job.report->notes.count == 1 && job.report->notes.at[0].count == 1);
    pc_unwinder_destroy(unwinder);
    pc_symbolizer_destroy(symbolizer);
    pc_binary_cache_destroy(binaries);
    pc_profile_destroy(job.profile);
    pc_report_destroy(job.report);
}

#define SIGNED(address) (UINT64_C(0x0071a58000000000) | (address)) // For 39 bits of address.

static void test_frames_without_binaries(void) {
    static const struct example examples[] = {
        // Generated code, up to a file that is missing.
        {"x86_64",
         JIT,
         SP,
         0,
         {SP + 16, JIT + 0x11, SP + 32, LIBRARY + 0x21, SP + 48, JIT + 1},
         "100000 100010 400020",
         PC_UNWIND_BINARY_MISSING,
         0},
        // A frame pointer that leads to itself, out of the dump, to no word, to data and to nothing.
        {"x86_64", JIT + 1, SP, 0, {SP, JIT + 0x11}, "100001 100010", PC_UNWIND_NO_TABLES, 0},
        {"x86_64", JIT + 2, SP, 0, {SP + 4096, JIT + 0x11}, "100002 100010", PC_UNWIND_DUMP_TOO_SHORT, 0},
        {"x86_64", JIT + 3, SP + 1, 0, {0, 0, 0}, "100003", PC_UNWIND_NO_TABLES, 0},
        {"x86_64", JIT + 4, SP, 0, {0, DATA + 8}, "100004", PC_UNWIND_NO_TABLES, 0},
        {"x86_64", JIT + 5, SP, 0, {0, 0x11}, "100005", PC_UNWIND_NO_TABLES, 0},
        {"x86_64", ART, SP, 0, {0, LIBRARY + 0x11}, "200000", PC_UNWIND_NO_TABLES, 0},
        {"x86_64", 0x10, SP, 0, {0, LIBRARY + 0x11}, "10", PC_UNWIND_BAD_FRAME, 0},
        // The vDSO without a frame, with one, and after a call of its own.
        {"aarch64", VDSO, SP, LIBRARY + 0x14, {0, JIT + 4}, "300000 400013", PC_UNWIND_BINARY_MISSING, 0},
        {"aarch64",
         VDSO,
         SP,
         JIT + 4,
         {SP + 16, JIT + 4, 0, LIBRARY + 4},
         "300000 100003 400003",
         PC_UNWIND_BINARY_MISSING,
         0},
        {"aarch64", VDSO, SP, VDSO + 0x14, {0, LIBRARY + 8}, "300000 400007", PC_UNWIND_BINARY_MISSING, 0},
        // Signed return addresses, without and with the recording's mask.
        {"aarch64", JIT, SP, 0, {0, SIGNED(LIBRARY + 4)}, "100000 400003", PC_UNWIND_BINARY_MISSING, 0},
        {"aarch64",
         JIT,
         SP,
         0,
         {0, SIGNED(LIBRARY + 8)},
         "100000 400007",
         PC_UNWIND_BINARY_MISSING,
         0x007fff8000000000},
        {"s390x", JIT, SP, 0, {0}, "", PC_UNWIND_UNKNOWN_ARCH, 0},
    };
    for (size_t i = 0; i < PC_COUNT(examples); i++)
        check_example(&examples[i]);
}

PC_TEST_MAIN(TEST(test_frames_without_binaries))
