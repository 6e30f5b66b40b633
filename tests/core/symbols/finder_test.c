// Where binaries are found, and where they must not be.
#include "core/os/file.h"
#include "core/symbols/locate/symfs_id.h"
#include "tests/support/symbols_fixture.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define library symbols_fixture_library
#define first_name symbols_fixture_first_name
#define ID "ABCDEFGH"
#define ID_PATH "41/42434445464748"

static struct symbols_fixture *fixture_with_symdir(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_add_symdir(fixture, "build");
    pc_os_make_folder(fixture->options.symdirs[0], 0777);
    return fixture;
}

static void test_each_place(void) {
    static const struct {
        const char *place;
        enum test_elf_kind kind;
        bool found_without_id;
    } rows[] = {
        {"symfs/lib/libx.so", TEST_BINARY, true},
        {"symfs/lib/libx.so", TEST_STUB, true},
        {"symfs/libx.so", TEST_BINARY, false},
        {"symfs/.debug/.build-id/" ID_PATH "/elf", TEST_BINARY, false},
        {"symfs/.build-id/" ID_PATH ".debug", TEST_BINARY, false},
        {"symfs/usr/lib/debug/.build-id/" ID_PATH ".debug", TEST_DEBUG_FILE, false},
        {"symfs/usr/lib/debug/lib/libx.so.debug", TEST_DEBUG_FILE, false},
        {"perf.data.symfs/lib/libx.so", TEST_STUB, true},
        {"perf.data.symfs/usr/lib/debug/.build-id/" ID_PATH ".debug", TEST_STUB, false},
        {"perf.data.symfs/.debug/.build-id/" ID_PATH "/vdso", TEST_STUB, false},
        {"build/intermediates/obj/arm64-v8a/renamed.so", TEST_BINARY, false},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = fixture_with_symdir();
        const char *path = symbols_fixture_write(rows[i].place, library(rows[i].kind, ID, "found"));
        CHECK_ROW(rows[i].place, strcmp(first_name(fixture, "/lib/libx.so", ID), "found") == 0);
        CHECK_ROW(rows[i].place, strcmp(first_name(fixture, "/lib/libx.so", "IJKLMNOP"), "?") == 0);
        CHECK_ROW(rows[i].place, (strcmp(first_name(fixture, "/lib/libx.so", NULL), "found") == 0) ==
                                     rows[i].found_without_id);
        bool is_binary =
            pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "/lib/libx.so", ID))
                .binary;
        CHECK_ROW(rows[i].place, is_binary == (rows[i].kind != TEST_STUB));
        unlink(path);
        symbols_fixture_destroy(fixture);
    }
}

static void test_a_build_id_that_is_filled_with_zeros(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/.build-id/" ID_PATH, library(TEST_BINARY, ID, "found"));
    pc_recording_file(&fixture->recording, pc_bytes_str("/libx.so"))->build_id =
        "4142434445464748000000000000000000000000";
    CHECK_STR(first_name(fixture, "/libx.so", NULL), "found");
    symbols_fixture_destroy(fixture);
}

static void test_the_report_gives_each_reason(void) {
    struct symbols_fixture *fixture = fixture_with_symdir();
    symbols_fixture_write("build/deep/stale.so", library(TEST_BINARY, "IJKLMNOP", "wrong"));
    symbols_fixture_write("symfs/stripped.so", library(TEST_BINARY, "QRSTUVWX", NULL));
    symbols_fixture_write("symfs/damaged.so", pc_bytes_of(library(TEST_BINARY, ID, "cut").data, 70));
#ifdef _WIN32
    symbols_fixture_write("symfs/fifo.so", pc_bytes_str("Windows has no FIFOs."));
#else
    REQUIRE(mkfifo(pc_test_scratch_path("symfs/fifo.so"), 0600) == 0);
    REQUIRE(symlink("..", pc_test_scratch_path("build/deep/loop")) == 0);
#endif
    CHECK_STR(first_name(fixture, "/stale.so", ID), "?");
    CHECK_STR(first_name(fixture, "/stripped.so", "QRSTUVWX"), "?");
    CHECK_STR(first_name(fixture, "/damaged.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/fifo.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/absent.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/absent.so", NULL), "?");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "deep/stale.so has the build id 494a4b4c4d4e4f50");

    static const enum pc_unnamed_reason reasons[] = {PC_UNNAMED_BUILD_ID_DIFFERS, PC_UNNAMED_STRIPPED,
                                                     PC_UNNAMED_UNREADABLE, PC_UNNAMED_UNREADABLE,
                                                     PC_UNNAMED_NOT_FOUND};
    REQUIRE(fixture->job.report->unnamed.count == PC_COUNT(reasons));
    for (size_t i = 0; i < PC_COUNT(reasons); i++) {
        CHECK_INT(fixture->job.report->unnamed.at[i].reason, reasons[i]);
        CHECK_INT(fixture->job.report->unnamed.at[i].addresses, 1);
    }
    symbols_fixture_destroy(fixture);
}

static void test_nothing_recorded_leads_out_of_symfs(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    const char *outside = symbols_fixture_write("secret.so", library(TEST_BINARY, NULL, "secret"));
    symbols_fixture_write("symfs/lib/other", pc_bytes_str(""));
    CHECK_STR(first_name(fixture, "../secret.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/lib/../../secret.so", NULL), "?");
    CHECK_STR(first_name(fixture, outside, NULL), "?");
    CHECK_STR(first_name(fixture, "..\\secret.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/lib\\..\\..\\secret.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/.. /secret.so", NULL), "?");
    symbols_fixture_destroy(fixture);
}

static void test_a_file_whose_name_differs_in_case_is_another_file(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/lib/libFoo.so", library(TEST_BINARY, NULL, "found"));
    CHECK_STR(first_name(fixture, "/lib/libFoo.so", NULL), "found");
    CHECK_STR(first_name(fixture, "/lib/libfoo.so", NULL), "?");
    symbols_fixture_destroy(fixture);
}

static void test_no_files(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->ctx.limits.no_files = true;
    symbols_fixture_write("symfs/x.so", library(TEST_BINARY, ID, "on_disk"));
    pc_recording_file(&fixture->recording, pc_bytes_str("[vdso]"))->image =
        library(TEST_BINARY, NULL, "embedded");
    CHECK_STR(first_name(fixture, "/x.so", ID), "?");
    CHECK_STR(first_name(fixture, "[vdso]", NULL), "embedded");
    symbols_fixture_destroy(fixture);
}

static void test_a_deleted_file_has_its_copy_under_a_root(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/opt/mill", library(TEST_BINARY, ID, "grind"));
    CHECK_STR(first_name(fixture, "/opt/mill (deleted)", NULL), "grind");
    CHECK_STR(first_name(fixture, "/opt/mill (deleted)", "IJKLMNOP"), "?");
    symbols_fixture_destroy(fixture);
}

static void test_relative_paths_count_from_the_converters_folder(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("here/root/x.so", library(TEST_BINARY, NULL, "found"));
    fixture->options.symfs = "root";
    REQUIRE(chdir(pc_test_scratch_path("here")) == 0);
    uint32_t mapping = symbols_fixture_map(fixture, "/x.so", NULL);
    REQUIRE(chdir(pc_test_source_path("")) == 0);
    CHECK_STR(symbols_fixture_name(fixture, mapping, FIXTURE_START), "found");
    symbols_fixture_destroy(fixture);
}

#ifndef _WIN32 // Making a link takes a privilege there.
static void test_no_link_is_followed_out_of_the_inputs_folder(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    const char *secret = symbols_fixture_write("private/x.so", library(TEST_BINARY, ID, "secret"));
    symbols_fixture_write("private/.build-id/" ID_PATH, library(TEST_BINARY, ID, "secret"));
    symbols_fixture_write("perf.data.symfs/lib/own.so", library(TEST_BINARY, NULL, "own"));
    REQUIRE(symlink(secret, pc_test_scratch_path("perf.data.symfs/file.so")) == 0 &&
            symlink("../private", pc_test_scratch_path("perf.data.symfs/folder")) == 0 &&
            symlink("../private/.build-id", pc_test_scratch_path("perf.data.symfs/.build-id")) == 0 &&
            symlink("lib", pc_test_scratch_path("perf.data.symfs/lib64")) == 0);
    CHECK_STR(first_name(fixture, "/file.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/folder/x.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/other.so", ID), "?");
    CHECK_STR(first_name(fixture, "/lib64/own.so", NULL), "own");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "file.so was not used: it is a link that leads out");
    symbols_fixture_destroy(fixture);
}

static void test_an_inputs_folder_that_is_a_link_takes_host_files(void) {
    symbols_fixture_write("private/x.so", library(TEST_BINARY, NULL, "secret"));
    REQUIRE(symlink("private", pc_test_scratch_path("perf.data.symfs")) == 0);
    for (int allowed = 0; allowed < 2; allowed++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        fixture->options.host_files = allowed;
        CHECK_STR(first_name(fixture, "/x.so", NULL), allowed ? "secret" : "?");
        symbols_fixture_destroy(fixture);
    }
}
#define LINK_TESTS \
    TEST(test_no_link_is_followed_out_of_the_inputs_folder), \
        TEST(test_an_inputs_folder_that_is_a_link_takes_host_files)
#else
#define LINK_TESTS
#endif

static void test_a_written_folder_names_only_its_own_recording(void) {
    static const char *const one = "0123456789abcdef0123456789abcdef", *const other =
                                                                           "fedcba9876543210fedcba9876543210";
    const struct {
        const char *what, *file, *recorded, *want;
    } rows[] = {
        {"a user's", NULL, NULL, "f"},
        {"a user's, beside a translation", NULL, one, "f"},
        {"a pair of 1.0.0", ".made-by-perfconv", NULL, "f"},
        {"left by 1.0.0", ".made-by-perfconv", one, "?"},
        {"a pair", PC_SYMFS_ID_FILE, one, "f"},
        {"of another translation", PC_SYMFS_ID_FILE, other, "?"},
        {"beside what perf recorded", PC_SYMFS_ID_FILE, NULL, "?"},
    };
    symbols_fixture_write("perf.data.symfs/x.so", library(TEST_STUB, NULL, "f"));
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        if (rows[i].file)
            symbols_fixture_write(pc_arena_printf(pc_test_arena(), "perf.data.symfs/%s", rows[i].file),
                                  pc_bytes_str(one));
        if (rows[i].recorded)
            pc_recording_file(&fixture->recording, pc_bytes_str(PC_SYMFS_ID_PATH))->build_id =
                rows[i].recorded;
        CHECK_ROW(rows[i].what, strcmp(first_name(fixture, "/x.so", NULL), rows[i].want) == 0);
        CHECK_ROW(rows[i].what,
                  !strstr(symbols_fixture_report(fixture), "another recording") == (*rows[i].want == 'f'));
        symbols_fixture_destroy(fixture);
    }
}

static void test_a_debug_link_is_checked_by_its_checksum(void) {
    struct pc_bytes debug = library(TEST_DEBUG_FILE, NULL, "linked");
    for (uint32_t error = 0; error < 2; error++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        struct pc_buffer link = {.arena = pc_test_arena()};
        pc_buffer_add(&link, "x.debug", 8);
        pc_buffer_le32(&link, (uint32_t)crc32(0, debug.data, (uInt)debug.size) + error);
        struct test_section section = {
            .name = ".gnu_debuglink", .type = 1, .flags = 0, .address = 0, .content = pc_buffer_view(&link)};
        symbols_fixture_write("symfs/bin/x", test_elf((struct test_elf){.sections = TEST_SECTIONS(section)}));
        symbols_fixture_write("symfs/bin/.debug/x.debug", debug);
        CHECK_STR(first_name(fixture, "/bin/x", NULL), error ? "?" : "linked");
        symbols_fixture_destroy(fixture);
    }
}

static void check_package(bool zip64) {
    struct symbols_fixture *fixture = fixture_with_symdir();
    struct test_zip_entry entries[] = {
        {.name = "lib/arm/libpacked.so", .content = library(TEST_BINARY, NULL, "packed"), .deflated = true},
        {.name = "lib/arm/libx.so", .content = library(TEST_BINARY, "IJKLMNOP", "for_arm")},
        {.name = "lib/arm64/libx.so", .content = library(TEST_BINARY, ID, "for_arm64")},
        {.name = "lib/arm64/liby.so", .content = library(TEST_BINARY, NULL, "only_one")},
    };
    symbols_fixture_write("symfs/app/base.apk", test_zip(entries, PC_COUNT(entries), zip64));
    CHECK_STR(first_name(fixture, "/app/base.apk!/lib/arm/libx.so", NULL), "for_arm");
    CHECK_STR(first_name(fixture, "/app/base.apk!/lib/arm/libpacked.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/app/base.apk!libx.so", ID), "for_arm64");
    CHECK_STR(first_name(fixture, "/app/base.apk!libx.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/app/base.apk!liby.so", NULL), "only_one");

    struct pc_map_event map = {.start = FIXTURE_START,
                               .length = 4096,
                               .pgoff = entries[2].offset + TEST_TEXT_OFFSET,
                               .path = pc_bytes_str("/app/base.apk"),
                               .executable = true};
    CHECK_STR(symbols_fixture_name(fixture, pc_symbolizer_add_mapping(fixture->symbolizer, FIXTURE_PID, &map),
                                   FIXTURE_START),
              "for_arm64");
    symbols_fixture_destroy(fixture);

    fixture = fixture_with_symdir();
    const char *built =
        symbols_fixture_write("build/outputs/app.hap", test_zip(entries, PC_COUNT(entries), zip64));
    CHECK_STR(first_name(fixture, "/data/libx.so", ID), "for_arm64");
    unlink(built);
    symbols_fixture_destroy(fixture);
}

static void test_packages(void) {
    check_package(false);
    check_package(true);
}

static void test_each_allocation_may_fail(void) {
    struct test_zip_entry entry = {.name = "lib/libx.so", .content = library(TEST_BINARY, ID, NULL)};
    symbols_fixture_write("symfs/base.apk", test_zip(&entry, 1, false));
    symbols_fixture_write("build/libx.so", library(TEST_BINARY, ID, "_ZN1a1b17h0123456789abcdefE"));
    bool failed = true;
    for (long nth = 1; failed; nth++) {
        struct symbols_fixture *fixture = fixture_with_symdir();
        uint32_t mapping = symbols_fixture_map(fixture, "/base.apk!/lib/libx.so", ID);
        atomic_store(&fixture->ctx.fail_at[PC_FAULT_ALLOC], nth);
        const char *name = symbols_fixture_name(fixture, mapping, FIXTURE_START);
        failed = !pc_ok(&fixture->ctx);
        CHECK(failed || strcmp(name, "a::b") == 0);
        symbols_fixture_destroy(fixture);
    }
}

PC_TEST_MAIN(TEST(test_each_place), TEST(test_a_build_id_that_is_filled_with_zeros),
             TEST(test_the_report_gives_each_reason), TEST(test_nothing_recorded_leads_out_of_symfs),
             TEST(test_no_files), TEST(test_a_deleted_file_has_its_copy_under_a_root),
             TEST(test_relative_paths_count_from_the_converters_folder),
             TEST(test_a_file_whose_name_differs_in_case_is_another_file),
             TEST(test_a_written_folder_names_only_its_own_recording),
             TEST(test_a_debug_link_is_checked_by_its_checksum), TEST(test_packages),
             TEST(test_each_allocation_may_fail), LINK_TESTS)
