// The unwinder, on any registers, stack and binary. An input is, in little-endian order:
//     u8 architecture, u8 abi, u16 stack size, u64 load address, u64 register mask,
//     a u64 for each register, the stack, and the ELF file.
// Generated code and the vDSO are mapped after the file.
#include "core/base/cursor.h"
#include "core/model/job.h"
#include "core/unwind/unwinder.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

enum { MAPPINGS = 3, MAPPING_BYTES = 0x10000 };

struct process {
    uint64_t load_address;
    uint32_t mappings[MAPPINGS];
};

static uint32_t find_mapping(void *user, uint64_t address) {
    const struct process *process = user;
    uint64_t index = (address - process->load_address) / MAPPING_BYTES;
    return index < MAPPINGS ? process->mappings[index] : 0;
}

static void map_all(struct pc_symbolizer *symbolizer, struct process *process) {
    static const char *const paths[MAPPINGS] = {"/program", "//anon", "[vdso]"};
    for (size_t i = 0; i < MAPPINGS; i++) {
        struct pc_bytes path = pc_bytes_str(paths[i]);
        const struct pc_map_event map = {.start = process->load_address + i * MAPPING_BYTES,
                                         .length = MAPPING_BYTES,
                                         .path = path,
                                         .kind = pc_module_kind_of_path(path),
                                         .executable = true};
        process->mappings[i] = pc_symbolizer_add_mapping(symbolizer, 1, &map);
    }
}

static uint64_t digest(struct pc_unwound unwound) {
    uint64_t sum = unwound.end;
    for (size_t i = 0; i < unwound.depth; i++)
        sum = sum * 31 + unwound.addresses[i];
    return sum;
}

/** A stack has no more frames than its bytes allow, and the caches change nothing. */
static void unwind_twice(struct pc_context *ctx, struct pc_unwinder *unwinder, struct process *process,
                         const struct pc_stack_dump *dump) {
    const struct pc_unwind_space space = {.find_mapping = find_mapping, .user = process, .generation = 1};
    struct pc_unwound cold = pc_unwind(unwinder, &space, dump);
    uint64_t cold_digest = digest(cold);
    if (cold.depth > dump->stack.size + 64)
        abort();
    if (cold.depth)
        pc_unwind_leaf_caller(unwinder, &space, dump, cold.addresses[0]);
    if (digest(pc_unwind(unwinder, &space, dump)) != cold_digest && pc_ok(ctx))
        abort();
    pc_unwinder_report(unwinder);
}

static void run(struct pc_job *job, const struct pc_recording *recording, struct process *process,
                const struct pc_stack_dump *dump) {
    struct pc_binary_cache *binaries = pc_binary_cache_create(job->ctx);
    struct pc_symbolizer *symbolizer = binaries ? pc_symbolizer_create(job, binaries, recording, NULL) : NULL;
    struct pc_unwinder *unwinder = symbolizer ? pc_unwinder_create(job, symbolizer, recording) : NULL;
    if (unwinder) {
        map_all(symbolizer, process);
        unwind_twice(job->ctx, unwinder, process, dump);
    }
    pc_unwinder_destroy(unwinder);
    pc_symbolizer_destroy(symbolizer);
    pc_binary_cache_destroy(binaries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const arches[] = {"i686", "x86_64", "armv7l", "aarch64", "riscv64", "other"};
    struct pc_cursor c = pc_cursor_over(pc_bytes_of(data, size), false);
    const char *arch = arches[pc_cursor_u8(&c) % PC_COUNT(arches)];
    struct pc_stack_dump dump = {.abi = pc_cursor_u8(&c)};
    uint16_t stack_size = pc_cursor_u16(&c);
    struct process process = {.load_address = pc_cursor_u64(&c)};
    dump.regs_mask = pc_cursor_u64(&c);
    dump.regs = pc_cursor_array(&c, (unsigned)__builtin_popcountll(dump.regs_mask), 8);
    dump.stack = pc_cursor_bytes(&c, stack_size);

    const struct pc_options options = pc_fuzz_options();
    struct pc_context ctx;
    const struct pc_limits limits = pc_limits_of(&options);
    pc_context_init(&ctx, &limits);
    struct pc_recording recording = {.arena.ctx = &ctx};
    pc_metadata_set(&recording.arena, &recording.metadata, PC_META_ARCH, pc_bytes_str(arch));
    struct pc_stored_file *file = pc_recording_file(&recording, pc_bytes_str("/program"));
    struct pc_job job = {.ctx = &ctx,
                         .options = &options,
                         .surroundings = &(struct pc_surroundings){0},
                         .plan = pc_plan_for((struct pc_needs){0}, &options),
                         .report = pc_report_create(),
                         .profile = pc_profile_create(&ctx)};
    if (file && job.report && job.profile) {
        file->image = pc_cursor_bytes(&c, c.left);
        run(&job, &recording, &process, &dump);
    }
    pc_profile_destroy(job.profile);
    pc_report_destroy(job.report);
    pc_arena_release(&recording.arena);
    return 0;
}
