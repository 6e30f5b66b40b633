// This machine's own files: when they are allowed, and what shows that one is the file that ran.
#include "core/symbols/locate/host.h"

#include "core/io/file.h"
#include "tests/support/symbols_fixture.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <utime.h>

#define library symbols_fixture_library
#define first_name symbols_fixture_first_name
#define ID "ABCDEFGH"
#define SECOND_NS UINT64_C(1000000000)

static struct symbols_fixture *fixture_of_host(bool allowed, bool recorded_here) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->options.symfs = NULL;
    fixture->options.host_files = allowed;
    struct utsname host;
    REQUIRE(uname(&host) == 0);
    pc_metadata_set(&fixture->recording.arena, &fixture->recording.metadata, PC_META_HOSTNAME,
                    pc_bytes_str(recorded_here ? host.nodename : "elsewhere"));
    pc_metadata_set(&fixture->recording.arena, &fixture->recording.metadata, PC_META_KERNEL,
                    pc_bytes_str(host.release));
    return fixture;
}

static void test_nothing_of_this_machine_is_used_unless_allowed(void) {
    const char *path = symbols_fixture_write("here.so", library(TEST_BINARY, ID, "here"));
    symbols_fixture_write("cache/.build-id/49/4a4b4c4d4e4f50/elf",
                          library(TEST_BINARY, "IJKLMNOP", "by_perf"));
    symbols_fixture_write("binary_cache/system/liby.so", library(TEST_BINARY, "QRSTUVWX", "by_simpleperf"));
    symbols_fixture_write("perf-77.map", pc_bytes_str("7f0000001000 10 beside\n"));
    REQUIRE(setenv("PERF_BUILDID_DIR", pc_test_scratch_path("cache"), 1) == 0 &&
            chdir(pc_test_scratch_path("")) == 0);
    for (int allowed = 0; allowed < 2; allowed++) {
        struct symbols_fixture *fixture = fixture_of_host(allowed, false);
        CHECK_STR(first_name(fixture, "//anon", NULL), allowed ? "beside" : "?");
        fixture->options.raw = true; // So that the perf map names no file.
        CHECK_STR(first_name(fixture, path, ID), allowed ? "here" : "?");
        CHECK_STR(first_name(fixture, pc_arena_printf(pc_test_arena(), "%s (deleted)", path), ID),
                  allowed ? "here" : "?");
        CHECK_STR(first_name(fixture, "/gone/libx.so", "IJKLMNOP"), allowed ? "by_perf" : "?");
        CHECK_STR(first_name(fixture, "/data/app/liby.so", "QRSTUVWX"), allowed ? "by_simpleperf" : "?");
        CHECK_STR(first_name(fixture, "/system/liby.so", NULL), "?");
        CHECK_STR(first_name(fixture, path, "another id"), "?");
        const char *report = symbols_fixture_report(fixture);
        CHECK_INT(strstr(report, "4142434445464748") != NULL, allowed);
        CHECK_INT(strstr(report, "--host-files") != NULL, !allowed);
        symbols_fixture_destroy(fixture);
    }
    CHECK(unsetenv("PERF_BUILDID_DIR") == 0 && chdir(pc_test_source_path("")) == 0);
}

static struct pc_map_event mapped_now(const char *path) {
    struct pc_os_status status;
    uint32_t generation = 0;
    const int fd = pc_file_open(pc_test_arena()->ctx, path, &status);
    REQUIRE(fd >= 0);
    pc_os_inode_generation(fd, &generation);
    pc_os_close(fd);
    struct pc_map_event map = symbols_fixture_text(path, NULL);
    map.inode = status.inode;
    map.inode_generation = generation;
    map.time_ns = pc_os_monotonic_ns();
    return map;
}

/** The name at the start of the mapping, or else the report. `wall_ns` dates the mapping if it is not 0. */
static const char *outcome(struct pc_map_event map, bool recorded_here, uint64_t wall_ns) {
    struct symbols_fixture *fixture = fixture_of_host(true, recorded_here);
    fixture->recording.clock_reference_ns = map.time_ns;
    fixture->recording.wall_reference_ns = wall_ns;
    const char *name = symbols_fixture_name(fixture, symbols_fixture_add(fixture, map), FIXTURE_START);
    name = pc_arena_printf(pc_test_arena(), "%s", *name == '?' ? symbols_fixture_report(fixture) : name);
    symbols_fixture_destroy(fixture);
    return name;
}

static void test_without_a_build_id_the_recording_must_show_the_file(void) {
    const char *path = symbols_fixture_write("app", library(TEST_BINARY, ID, "ran"));
    REQUIRE(utime(path, &(struct utimbuf){.actime = 1000, .modtime = 1000}) == 0); // As after `cp -p`.
    const struct pc_map_event map = mapped_now(path);
    const uint64_t now_ns = pc_os_wall_ns();
    CHECK_STR(outcome(map, true, 0), "ran");
    CHECK_CONTAINS(outcome(map, false, 0), "not found");
    CHECK_CONTAINS(outcome(map, true, now_ns - 60 * SECOND_NS), "is newer than the recording");

    struct pc_map_event other = map;
    other.time_ns = map.time_ns / 2;
    CHECK_CONTAINS(outcome(other, true, 0), "is newer than the recording");
    other = map;
    other.inode++;
    CHECK_CONTAINS(outcome(other, true, now_ns), "is another file");
    other = map;
    other.inode_generation++;
    CHECK_CONTAINS(outcome(other, true, now_ns), map.inode_generation ? "is another file" : "ran");
    other = map;
    other.inode = other.inode_generation = 0;
    CHECK_CONTAINS(outcome(other, true, 0), "may have been rebuilt");
    CHECK_STR(outcome(other, true, now_ns), "ran");
    other = map;
    other.path = pc_bytes_str(pc_arena_printf(pc_test_arena(), "%s (deleted)", path));
    CHECK_CONTAINS(outcome(other, true, now_ns), "not found");
}

static void test_two_builds_at_one_path_in_one_recording(void) {
    struct symbols_fixture *fixture = fixture_of_host(true, true);
    const struct pc_map_event now =
        mapped_now(symbols_fixture_write("app", library(TEST_BINARY, NULL, "second")));
    struct pc_map_event before = now;
    before.inode++;
    const uint32_t first = symbols_fixture_add(fixture, before);
    CHECK_STR(symbols_fixture_name(fixture, first, FIXTURE_START), "?");
    CHECK_STR(symbols_fixture_name(fixture, symbols_fixture_add(fixture, now), FIXTURE_START), "second");
    CHECK_STR(symbols_fixture_name(fixture, first, FIXTURE_START + 1), "?"); // The first build still runs.
    symbols_fixture_destroy(fixture);
}

static void test_the_vdso_of_a_recording_that_was_made_here(void) {
    struct symbols_fixture *fixture = fixture_of_host(true, true);
    CHECK_INT(
        pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "[vdso]", NULL)).binary !=
            NULL,
        pc_host_vdso().size && sizeof(void *) == 8);
    symbols_fixture_destroy(fixture);
}

PC_TEST_MAIN(TEST(test_nothing_of_this_machine_is_used_unless_allowed),
             TEST(test_without_a_build_id_the_recording_must_show_the_file),
             TEST(test_two_builds_at_one_path_in_one_recording),
             TEST(test_the_vdso_of_a_recording_that_was_made_here))
