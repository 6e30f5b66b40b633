#include "tests/support/symbols_rig.h"

#include <sys/stat.h>

void symbols_rig_next_input(struct symbols_rig *rig) {
    pc_symbolizer_destroy(rig->symbolizer);
    rig->symbolizer =
        pc_symbolizer_create(&rig->job, rig->binaries, &rig->recording, pc_test_scratch_path("perf.data"));
    REQUIRE(rig->symbolizer);
}

struct symbols_rig *symbols_rig_create(void) {
    struct symbols_rig *rig = PC_NEW(pc_test_arena(), struct symbols_rig);
    REQUIRE(rig);
    pc_context_init(&rig->ctx, NULL);
    rig->ctx.options.symfs = pc_test_scratch_path("symfs");
    mkdir(rig->ctx.options.symfs, 0777);
    rig->job = (struct pc_job){.ctx = &rig->ctx,
                               .options = &rig->ctx.options,
                               .report = pc_report_create(),
                               .profile = pc_profile_create(&rig->ctx)};
    rig->recording.arena.ctx = &rig->ctx;
    rig->binaries = pc_binaries_create(&rig->ctx);
    symbols_rig_next_input(rig);
    return rig;
}

void symbols_rig_destroy(struct symbols_rig *rig) {
    pc_symbolizer_destroy(rig->symbolizer);
    pc_binaries_destroy(rig->binaries);
    pc_arena_release(&rig->recording.arena);
    pc_profile_destroy(rig->job.profile);
    pc_report_destroy(rig->job.report);
    CHECK_INT(atomic_load(&rig->ctx.used_bytes), 0);
}

const char *symbols_rig_write(const char *relative, struct pc_bytes content) {
    const char *path = pc_test_scratch_path(relative);
    pc_test_write(path, content);
    return path;
}

uint32_t symbols_rig_map(struct symbols_rig *rig, const char *path, const char *build_id) {
    const struct pc_map_event map = {.start = RIG_START,
                                     .length = TEST_TEXT_BYTES,
                                     .pgoff = TEST_TEXT_OFFSET,
                                     .path = pc_bytes_str(path),
                                     .build_id = pc_bytes_str(build_id),
                                     .executable = true};
    return pc_symbolizer_add_mapping(rig->symbolizer, RIG_PID, &map);
}

const char *symbols_rig_name(struct symbols_rig *rig, uint32_t mapping, uint64_t address) {
    const struct pc_profile *profile = rig->job.profile;
    rig->frame = (struct pc_frame){.address = address, .mapping = mapping};
    pc_symbolizer_name(rig->symbolizer, RIG_PID, &rig->frame);
    return rig->frame.function ? pc_profile_cstr(profile, profile->functions.at[rig->frame.function].name)
                               : "?";
}

const char *symbols_rig_report(struct symbols_rig *rig) {
    const struct pc_report *report = rig->job.report;
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_symbolizer_report(rig->symbolizer);
    for (size_t i = 0; i < report->unnamed.count; i++) {
        const struct pc_unnamed_module *module = &report->unnamed.at[i];
        pc_buffer_printf(&text, "%s: %s: %s\n", module->path, pc_unnamed_reason_name(module->reason),
                         module->advice);
    }
    for (size_t i = 0; i < report->notes.count; i++)
        pc_buffer_printf(&text, "%s\n", report->notes.at[i].text);
    return pc_buffer_cstr(&text);
}
