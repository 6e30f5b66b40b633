#include "tests/support/test.h"

#include "core/base/hash.h"
#include "core/io/file.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdlib.h>

static struct pc_context context;
static struct pc_arena arena = {.ctx = &context};
static const char *scratch;

static void set_up(void) {
    pc_context_init(&context, NULL);
}

static void tear_down(void) {
    if (scratch)
        pc_os_remove_tree(scratch);
    scratch = NULL;
    pc_arena_release(&arena);
}

int pc_test_run(const char *suite_name, const struct pc_test *tests, size_t count) {
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_pSuite suite = CU_add_suite_with_setup_and_teardown(suite_name, NULL, NULL, set_up, tear_down);
    for (size_t i = 0; i < count; i++)
        CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() == count;
    CU_cleanup_registry();
    return !passed;
}

bool pc_test_check(bool passed, const char *what, const char *file, unsigned line) {
    CU_assertImplementation(passed, line, what, file, "", CU_FALSE);
    return passed;
}

bool pc_test_check_int(int64_t got, int64_t want, const char *what, const char *file, unsigned line) {
    return pc_test_check(
        got == want,
        got == want ? what : pc_arena_printf(&arena, "%s is %" PRId64 ", not %" PRId64, what, got, want),
        file, line);
}

bool pc_test_check_text(const char *got, const char *want, bool whole, const char *file, unsigned line) {
    bool passed = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    const char *what = passed ? ""
                              : pc_arena_printf(&arena, "\n---- got\n%.4000s\n---- wanted%s\n%s\n",
                                                got ? got : "NULL", whole ? "" : " in it", want);
    return pc_test_check(passed, what, file, line);
}

void pc_test_abort(const char *what, const char *file, unsigned line) {
    CU_assertImplementation(CU_FALSE, line, what, file, "", CU_TRUE);
    abort();
}

struct pc_arena *pc_test_arena(void) {
    return &arena;
}

const char *pc_test_source_path(const char *relative) {
    const char *moved = getenv("PERFCONV_SOURCE_DIR"); // For a test that was built on another machine.
    return pc_arena_printf(&arena, "%s/%s", moved ? moved : PC_SOURCE_DIR, relative);
}

static const char *make_scratch_folder(void) {
    char *parent = NULL, real[PC_OS_PATH_BYTES];
    REQUIRE(pc_os_copy_variable("TMPDIR", &parent) && (parent || (parent = pc_os_temporary_folder())));
    const bool exists = pc_os_real_path(parent, real);
    free(parent);
    REQUIRE(exists);
    const char *path = pc_arena_printf(&arena, "%s/perfconv-test-%" PRIx64 "-%" PRIx64, real,
                                       pc_os_process_id(), pc_os_wall_ns());
    REQUIRE(pc_os_make_folder(path, 0700));
    return path;
}

const char *pc_test_scratch_path(const char *relative) {
    if (!scratch)
        scratch = make_scratch_folder();
    return pc_arena_printf(&arena, "%s/%s", scratch, relative);
}

struct pc_bytes pc_test_read(const char *path) {
    struct pc_buffer content = {.arena = &arena};
    if (!pc_file_read_all(path, &content))
        pc_test_abort(pc_arena_printf(&arena, "cannot read %s", path), __FILE__, __LINE__);
    return pc_bytes_of(pc_buffer_cstr(&content), content.size);
}

void pc_test_write(const char *path, struct pc_bytes content) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        pc_os_make_folder(pc_arena_text(&arena, path, (size_t)(slash - path)), 0777);
    const int fd = pc_os_open_to_overwrite(path, 0666);
    REQUIRE(fd >= 0);
    struct pc_context ctx; // The test's own may be set to fail.
    pc_context_init(&ctx, NULL);
    const bool written = pc_file_write(&ctx, fd, 0, content);
    REQUIRE(pc_os_close(fd) && written);
}

uint64_t pc_test_random(uint64_t *state) {
    return pc_hash_word(UINT64_C(0x243f6a8885a308d3), ++*state);
}
