// A cache that lives long, and that jobs share, answers as a fresh one would.
#include "core/base/pool.h"
#include "core/symbols/binary/binary.h"
#include "tests/support/symbols_fixture.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif

#define library symbols_fixture_library
#define first_name symbols_fixture_first_name
#define ID "ABCDEFGH"

static struct symbols_fixture *fixture_with_symdir(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_add_symdir(fixture, "build");
    symbols_fixture_write("build/deep/notes.txt", pc_bytes_str("no binary"));
    return fixture;
}

static const char *name_in_next_input(struct symbols_fixture *fixture, const char *path,
                                      const char *build_id) {
    symbols_fixture_let_files_settle();
    symbols_fixture_next_input(fixture);
    return first_name(fixture, path, build_id);
}

/** As `cp -p` of a file with the same size and date. */
static void overwrite(const char *relative, struct pc_bytes content) {
    struct stat before;
    const char *path = pc_test_scratch_path(relative);
    REQUIRE(stat(path, &before) == 0 && (size_t)before.st_size == content.size);
    pc_test_write(path, content);
    REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
}

static struct pc_binary *binary_of(struct symbols_fixture *fixture, const char *path) {
    return pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, path, NULL)).binary;
}

static void test_inputs_share_a_binary_until_it_changes(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/x.so", library(TEST_BINARY, NULL, "before"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", NULL), "before");
    binary_of(fixture, "/x.so")->unwind_cache = fixture; // A mark that a binary which is loaded anew lacks.
    pc_fail(&fixture->ctx, PC_E_CORRUPT, "a failed job");
    symbols_fixture_next_input(fixture);
    pc_context_recover(&fixture->ctx);
    CHECK(binary_of(fixture, "/x.so")->unwind_cache == fixture);
    overwrite("symfs/x.so", library(TEST_BINARY, NULL, "behind"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", NULL), "behind");
    symbols_fixture_destroy(fixture);
}

static void test_a_symdir_notices_what_is_added_rebuilt_and_removed(void) {
    struct symbols_fixture *fixture = fixture_with_symdir();
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "?");
    const char *path = symbols_fixture_write("build/deep/renamed", library(TEST_BINARY, ID, "before"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "before");
    overwrite("build/deep/renamed", library(TEST_BINARY, "IJKLMNOP", "behind"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", "IJKLMNOP"), "behind");
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "?");
    REQUIRE(unlink(path) == 0);
    CHECK_STR(name_in_next_input(fixture, "/x.so", "IJKLMNOP"), "?");
    symbols_fixture_destroy(fixture);
}

static void test_a_symdir_that_is_assumed_unchanged_still_gives_no_old_name(void) {
    struct symbols_fixture *fixture = fixture_with_symdir();
    pc_binary_cache_assume_unchanged(fixture->binaries);
    symbols_fixture_write("build/one", library(TEST_BINARY, ID, "before"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "before");
    symbols_fixture_write("build/two", library(TEST_BINARY, "IJKLMNOP", "added"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", "IJKLMNOP"), "?");
    overwrite("build/one", library(TEST_BINARY, ID, "behind"));
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "behind");
    symbols_fixture_destroy(fixture);
}

static void test_nothing_is_kept_that_was_learnt_without_descriptors(void) {
    struct symbols_fixture *fixture = fixture_with_symdir();
    symbols_fixture_write("build/deep/renamed", library(TEST_BINARY, ID, "found"));
    symbols_fixture_let_files_settle();
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &usual) == 0 &&
            setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_max = usual.rlim_max}) == 0);
    const char *name = first_name(fixture, "/x.so", ID);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK_STR(name, "?");
    CHECK_INT(atomic_load(&fixture->ctx.status), PC_E_IO);
    CHECK_CONTAINS(fixture->ctx.error, "cannot open");
    pc_context_recover(&fixture->ctx);
    CHECK_STR(name_in_next_input(fixture, "/x.so", ID), "found");
    symbols_fixture_destroy(fixture);
}

/** With 8 MiB for a job, symbols get 4. */
static void test_what_is_given_up_does_not_depend_on_what_is_cached(void) {
    struct pc_buffer name = {.arena = pc_test_arena()};
    pc_buffer_fill(&name, 'x', 5 << 19);
    const struct test_elf large = {
        .symtab = TEST_SYMBOLS(TEST_FUNCTION("large", 0, 8), TEST_FUNCTION(pc_buffer_cstr(&name), 8, 8))};
    symbols_fixture_write("symfs/a.so", test_elf(large));
    symbols_fixture_write("symfs/b.so", test_elf(large));
    symbols_fixture_write("symfs/small.so", library(TEST_BINARY, NULL, "small"));
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->ctx.limits.memory_bytes = 8 << 20;
    for (int round = 0; round < 3; round++) {
        CHECK_STR(name_in_next_input(fixture, round % 2 ? "/a.so" : "/b.so", NULL), "large");
        CHECK_STR(first_name(fixture, round % 2 ? "/b.so" : "/a.so", NULL), "?");
        CHECK_STR(first_name(fixture, "/small.so", NULL), "small");
        CHECK_CONTAINS(symbols_fixture_report(fixture), "too large");
        CHECK(pc_ok(&fixture->ctx));
        CHECK_INT(atomic_load(&fixture->ctx.used_bytes) >> 20, 2); // The job pays for the one that it uses.
    }
    symbols_fixture_destroy(fixture);
}

enum { SHARERS = 4, LIBRARIES = 8, ROUNDS = 20 };

struct sharer {
    struct pc_task task;
    struct symbols_fixture *fixture;
    int right_names;
};

static void convert_again_and_again(void *user) {
    struct sharer *sharer = user;
    struct symbols_fixture *fixture = sharer->fixture;
    for (int i = 0; i < ROUNDS * LIBRARIES; i++) {
        const char id[] = {'I', 'D', (char)('a' + i % LIBRARIES), 0};
        pc_symbolizer_destroy(fixture->symbolizer);
        fixture->symbolizer =
            pc_symbolizer_create(&fixture->job, fixture->binaries, &fixture->recording, NULL);
        const struct pc_map_event map = symbols_fixture_text("/x.so", id);
        const uint32_t mapping = pc_symbolizer_add_mapping(fixture->symbolizer, FIXTURE_PID, &map);
        sharer->right_names += strcmp(symbols_fixture_name(fixture, mapping, FIXTURE_START), id) == 0;
    }
}

static void test_threads_share_a_cache(void) {
    for (int i = 0; i < LIBRARIES; i++) {
        const char id[] = {'I', 'D', (char)('a' + i), 0};
        symbols_fixture_write(pc_arena_printf(pc_test_arena(), "build/%s", id), library(TEST_BINARY, id, id));
    }
    struct sharer sharers[SHARERS] = {0};
    for (size_t i = 0; i < SHARERS; i++) {
        struct symbols_fixture *fixture = sharers[i].fixture = fixture_with_symdir();
        if (i == 0)
            continue;
        pc_symbolizer_destroy(fixture->symbolizer);
        fixture->symbolizer = NULL;
        pc_binary_cache_destroy(fixture->binaries);
        fixture->binaries = pc_binary_cache_retain(sharers[0].fixture->binaries);
    }
    symbols_fixture_let_files_settle();
    struct pc_pool *pool = pc_pool_create(SHARERS);
    for (size_t i = 0; i < SHARERS; i++)
        pc_task_start(pool, &sharers[i].task, convert_again_and_again, &sharers[i]);
    for (size_t i = 0; i < SHARERS; i++) {
        pc_task_wait(&sharers[i].task);
        CHECK_INT(sharers[i].right_names, ROUNDS * LIBRARIES);
        symbols_fixture_destroy(sharers[i].fixture);
    }
    pc_pool_destroy(pool);
}

PC_TEST_MAIN(TEST(test_inputs_share_a_binary_until_it_changes),
             TEST(test_a_symdir_notices_what_is_added_rebuilt_and_removed),
             TEST(test_a_symdir_that_is_assumed_unchanged_still_gives_no_old_name),
             TEST(test_nothing_is_kept_that_was_learnt_without_descriptors),
             TEST(test_what_is_given_up_does_not_depend_on_what_is_cached), TEST(test_threads_share_a_cache))
