// An output and its side folder, in a process that is killed at each step by which they take their names.
#include "core/io/file.h"
#include "core/io/sink.h"
#include "tests/support/recording_builder.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED = 9 };

static int steps_left; // The process ends when this reaches 0.
static int syncs, syncs_before_first_name;
static const char *watched_name;

static void step(void) {
    if (steps_left && --steps_left == 0)
        _exit(KILLED);
}

// The library is linked statically, so these three stand in for the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int rename(const char *from, const char *to) {
    step();
    if (watched_name && strcmp(to, watched_name) == 0)
        syncs_before_first_name = syncs;
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int remove(const char *path) {
    step();
    return unlink(path) == 0 ? 0 : rmdir(path);
}

int fsync(int fd) {
    syncs++;
    return fd >= 0 ? 0 : -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/** Writes `content` as the output and as the file lib/names of its folder. Without `commits`, the run fails.
 */
static bool run(const char *path, const char *content, bool commits) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_output output = {.kind = PC_OUTPUT_PATH, .name = path};
    struct pc_sink *sink = pc_sink_open(&ctx, &output);
    if (sink && pc_sink_begin_folder(sink, ".symfs")) {
        pc_buffer_str(&sink->out, content);
        pc_sink_add_file(sink, pc_bytes_str("lib/names"), pc_bytes_str(content));
        if (commits)
            pc_sink_commit(sink);
    }
    pc_sink_close(sink);
    return pc_ok(&ctx);
}

/** "" if there is no such file. */
static const char *content_of(const char *path, const char *ending) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_file_read_all(pc_arena_printf(text.arena, "%s%s", path, ending), &text);
    return pc_buffer_cstr(&text);
}

static bool is_killed_at(const char *path, int nth_step) {
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        steps_left = nth_step;
        _exit(run(path, "new", true) ? 0 : 1);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    CHECK(WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == KILLED);
    return WEXITSTATUS(status) == KILLED;
}

static void test_a_kill_never_mixes_two_runs_and_the_next_run_tidies_up(void) {
    struct pc_arena *arena = pc_test_arena();
    bool was_old = false, was_new = false, was_alone = false;
    bool killed = true;
    for (int nth = 1; killed; nth++) {
        const char *folder = pc_test_scratch_path(pc_arena_printf(arena, "%d", nth));
        const char *path = pc_arena_printf(arena, "%s/out", folder);
        pc_test_write(path, pc_bytes_str(""));
        REQUIRE(run(path, "old", true));
        pc_test_write(pc_arena_printf(arena, "%s.symfs/lib/notes", path), pc_bytes_str("the user's"));

        killed = is_killed_at(path, nth);
        const char *file = content_of(path, ""), *names = content_of(path, ".symfs/lib/names");
        CHECK(strcmp(file, "old") == 0 || strcmp(file, "new") == 0);
        CHECK(!*names || strcmp(names, file) == 0);
        was_old |= killed && strcmp(file, "old") == 0;
        was_new |= killed && strcmp(file, "new") == 0;
        was_alone |= !*names;

        REQUIRE(run(path, "never committed", false));
        CHECK_STR(content_of(path, ""), file);
        CHECK_STR(content_of(path, ".symfs/lib/names"), file);
        CHECK_STR(content_of(path, ".symfs/lib/notes"), "the user's");
        pc_name_vec left = {0};
        CHECK(pc_file_list(arena, folder, &left) && left.count == 2);
    }
    CHECK(was_old && was_new && was_alone);
}

static void test_all_is_on_disk_before_it_takes_its_name(void) {
    const char *path = pc_test_scratch_path("synced/out");
    pc_test_write(path, pc_bytes_str("old"));
    watched_name = path;
    syncs = 0;
    CHECK(run(path, "new", true));
    watched_name = NULL;
    CHECK_INT(syncs_before_first_name, 5); // The file, the folder, its manifest, lib and lib/names.
}

PC_TEST_MAIN(TEST(test_a_kill_never_mixes_two_runs_and_the_next_run_tidies_up),
             TEST(test_all_is_on_disk_before_it_takes_its_name))
