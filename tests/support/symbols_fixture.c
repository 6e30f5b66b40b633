#include "tests/support/symbols_fixture.h"

#include "core/os/file.h"
#include <time.h>

void symbols_fixture_next_input(struct symbols_fixture *fixture) {
    pc_symbolizer_destroy(fixture->symbolizer);
    fixture->symbolizer = pc_symbolizer_create(&fixture->job, fixture->binaries, &fixture->recording,
                                               pc_test_scratch_path("perf.data"));
    REQUIRE(fixture->symbolizer);
}

struct symbols_fixture *symbols_fixture_create(void) {
    struct symbols_fixture *fixture = PC_NEW(pc_test_arena(), struct symbols_fixture);
    REQUIRE(fixture);
    pc_context_init(&fixture->ctx, NULL);
    fixture->options.symfs = pc_test_scratch_path("symfs");
    pc_os_make_folder(fixture->options.symfs, 0777);
    fixture->ctx.temporary_folder = pc_test_scratch_path("");
    fixture->job = (struct pc_job){.ctx = &fixture->ctx,
                                   .options = &fixture->options,
                                   .surroundings = &fixture->surroundings,
                                   .report = pc_report_create(),
                                   .profile = pc_profile_create(&fixture->ctx)};
    fixture->recording.arena.ctx = &fixture->ctx;
    fixture->binaries = pc_binary_cache_create(&fixture->ctx);
    symbols_fixture_next_input(fixture);
    return fixture;
}

void symbols_fixture_destroy(struct symbols_fixture *fixture) {
    pc_symbolizer_destroy(fixture->symbolizer);
    pc_binary_cache_destroy(fixture->binaries);
    pc_arena_release(&fixture->recording.arena);
    pc_profile_destroy(fixture->job.profile);
    pc_surroundings_deinit(&fixture->surroundings);
    pc_report_destroy(fixture->job.report);
    CHECK_INT(atomic_load(&fixture->ctx.used_bytes), 0);
}

const char *symbols_fixture_write(const char *relative, struct pc_bytes content) {
    const char *path = pc_test_scratch_path(relative);
    pc_test_write(path, content);
    return path;
}

uint32_t symbols_fixture_add(struct symbols_fixture *fixture, struct pc_map_event map) {
    fixture->job.plan = pc_plan_for((struct pc_needs){0}, &fixture->options);
    pc_surroundings_deinit(&fixture->surroundings);
    REQUIRE(pc_surroundings_init(&fixture->surroundings));
    return pc_symbolizer_add_mapping(fixture->symbolizer, FIXTURE_PID, &map);
}

struct pc_map_event symbols_fixture_text(const char *path, const char *build_id) {
    return (struct pc_map_event){.start = FIXTURE_START,
                                 .length = TEST_TEXT_BYTES,
                                 .pgoff = TEST_TEXT_OFFSET,
                                 .path = pc_bytes_str(path),
                                 .build_id = pc_bytes_str(build_id),
                                 .executable = true};
}

uint32_t symbols_fixture_map(struct symbols_fixture *fixture, const char *path, const char *build_id) {
    return symbols_fixture_add(fixture, symbols_fixture_text(path, build_id));
}

const char *symbols_fixture_first_name(struct symbols_fixture *fixture, const char *path,
                                       const char *build_id) {
    return symbols_fixture_name(fixture, symbols_fixture_map(fixture, path, build_id), FIXTURE_START);
}

void symbols_fixture_add_symdir(struct symbols_fixture *fixture, const char *relative) {
    const char **symdirs = pc_arena_array(pc_test_arena(), 2, sizeof *symdirs);
    symdirs[0] = pc_test_scratch_path(relative);
    fixture->options.symdirs = symdirs;
}

void symbols_fixture_let_files_settle(void) {
    const struct timespec time = {.tv_nsec = 30000000};
    REQUIRE(nanosleep(&time, NULL) == 0);
}

struct pc_bytes symbols_fixture_library(enum test_elf_kind kind, const char *build_id, const char *function) {
    struct test_symbol symbol = TEST_FUNCTION(function, 0, 16);
    if (kind == TEST_STUB)
        symbol.value = TEST_TEXT_OFFSET;
    return test_elf((struct test_elf){
        .kind = kind, .build_id = build_id, .symtab = function ? TEST_SYMBOLS(symbol) : NULL});
}

const char *symbols_fixture_name(struct symbols_fixture *fixture, uint32_t mapping, uint64_t address) {
    const struct pc_profile *profile = fixture->job.profile;
    fixture->frame = (struct pc_frame){.address = address, .mapping = mapping, .flags = fixture->frame_flags};
    pc_symbolizer_prepare_process(fixture->symbolizer, FIXTURE_PID);
    pc_symbolizer_name(fixture->symbolizer, FIXTURE_PID, &fixture->frame);
    return fixture->frame.function
               ? pc_profile_cstr(profile, profile->functions.at[fixture->frame.function].name)
               : "?";
}

const char *symbols_fixture_report(struct symbols_fixture *fixture) {
    const struct pc_report *report = fixture->job.report;
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_symbolizer_report(fixture->symbolizer);
    for (size_t i = 0; i < report->unnamed.count; i++) {
        const struct pc_unnamed_module *module = &report->unnamed.at[i];
        pc_buffer_printf(&text, "%s: %s: %s\n", module->path, pc_unnamed_reason_name(module->reason),
                         module->advice);
    }
    for (size_t i = 0; i < report->notes.count; i++)
        pc_buffer_printf(&text, "%s\n", report->notes.at[i].text);
    return pc_buffer_cstr(&text);
}
