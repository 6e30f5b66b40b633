#include "core/symbols/binary/binary.h"
#include "core/symbols/locate/host.h"
#include "tests/support/symbols_fixture.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <utime.h>
#include <zlib.h>

#define ID "ABCDEFGH"
#define ID_PATH "41/42434445464748"

static struct pc_bytes library(enum test_elf_kind kind, const char *build_id, const char *function) {
    struct test_symbol symbol = TEST_FUNCTION(function, 0, 16);
    if (kind == TEST_STUB)
        symbol.value = TEST_TEXT_OFFSET;
    return test_elf((struct test_elf){
        .kind = kind, .build_id = build_id, .symtab = function ? TEST_SYMBOLS(symbol) : NULL});
}

static const char *first_name(struct symbols_fixture *fixture, const char *path, const char *build_id) {
    return symbols_fixture_name(fixture, symbols_fixture_map(fixture, path, build_id), FIXTURE_START);
}

static struct symbols_fixture *fixture_with_symdir(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    const char **symdirs = pc_arena_array(pc_test_arena(), 2, sizeof *symdirs);
    symdirs[0] = pc_test_scratch_path("build");
    mkdir(symdirs[0], 0777);
    fixture->options.symdirs = symdirs;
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
            pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "/lib/libx.so", ID));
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
    REQUIRE(mkfifo(pc_test_scratch_path("symfs/fifo.so"), 0600) == 0);
    REQUIRE(symlink("..", pc_test_scratch_path("build/deep/loop")) == 0);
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

static void claim_this_machine(struct symbols_fixture *fixture) {
    struct utsname host;
    REQUIRE(uname(&host) == 0);
    pc_metadata_set(&fixture->recording.arena, &fixture->recording.metadata, PC_META_HOSTNAME,
                    pc_bytes_str(host.nodename));
    pc_metadata_set(&fixture->recording.arena, &fixture->recording.metadata, PC_META_KERNEL,
                    pc_bytes_str(host.release));
    symbols_fixture_next_input(fixture);
}

static void test_this_machines_files(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->options.symfs = NULL;
    const char *path = symbols_fixture_write("here.so", library(TEST_BINARY, ID, "here"));
    const char *deleted = pc_arena_printf(pc_test_arena(), "%s (deleted)", path);
    CHECK_STR(first_name(fixture, path, ID), "here");
    CHECK_STR(first_name(fixture, deleted, ID), "here");
    CHECK_STR(first_name(fixture, path, NULL), "?");

    claim_this_machine(fixture);
    CHECK_STR(first_name(fixture, path, NULL), "here");
    CHECK_STR(first_name(fixture, deleted, NULL), "?");
    CHECK_INT(pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "[vdso]", NULL)) != NULL,
              pc_host_vdso().size && sizeof(void *) == 8);

    REQUIRE(utime(symbols_fixture_write("perf.data", pc_bytes_str("older")), &(struct utimbuf){1000, 1000}) ==
            0);
    symbols_fixture_next_input(fixture);
    CHECK_STR(first_name(fixture, path, NULL), "?");
    CHECK_CONTAINS(symbols_fixture_report(fixture), "is newer than the recording");
    symbols_fixture_destroy(fixture);
}

static void test_the_tools_caches(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    fixture->options.symfs = NULL;
    symbols_fixture_write("cache/.build-id/" ID_PATH "/elf", library(TEST_BINARY, ID, "by_perf"));
    symbols_fixture_write("binary_cache/system/liby.so", library(TEST_BINARY, "IJKLMNOP", "by_simpleperf"));
    REQUIRE(setenv("PERF_BUILDID_DIR", pc_test_scratch_path("cache"), 1) == 0 &&
            chdir(pc_test_scratch_path("")) == 0);
    CHECK_STR(first_name(fixture, "/gone/libx.so", ID), "by_perf");
    CHECK_STR(first_name(fixture, "/data/app/liby.so", "IJKLMNOP"), "by_simpleperf");
    CHECK_STR(first_name(fixture, "/system/liby.so", NULL), "?");
    CHECK(unsetenv("PERF_BUILDID_DIR") == 0 && chdir(pc_test_source_path("")) == 0);
    symbols_fixture_destroy(fixture);
}

static void test_a_debug_link_is_checked_by_its_checksum(void) {
    struct pc_bytes debug = library(TEST_DEBUG_FILE, NULL, "linked");
    for (uint32_t error = 0; error < 2; error++) {
        struct symbols_fixture *fixture = symbols_fixture_create();
        struct pc_buffer link = {.arena = pc_test_arena()};
        pc_buffer_add(&link, "x.debug", 8);
        pc_buffer_le32(&link, (uint32_t)crc32(0, debug.data, (uInt)debug.size) + error);
        struct test_section section = {".gnu_debuglink", 1, 0, 0, pc_buffer_view(&link)};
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

static void test_inputs_share_a_binary_until_it_changes(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    symbols_fixture_write("symfs/x.so", library(TEST_BINARY, NULL, "before"));
    const struct pc_binary *first =
        pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "/x.so", NULL));
    symbols_fixture_next_input(fixture);
    CHECK(first &&
          first == pc_symbolizer_binary(fixture->symbolizer, symbols_fixture_map(fixture, "/x.so", NULL)));
    symbols_fixture_write("symfs/x.so", library(TEST_BINARY, NULL, "afterwards"));
    symbols_fixture_next_input(fixture);
    CHECK_STR(first_name(fixture, "/x.so", NULL), "afterwards");
    symbols_fixture_destroy(fixture);
}

static void test_a_huge_binary_costs_only_its_own_names(void) {
    struct symbols_fixture *fixture = symbols_fixture_create();
    struct pc_buffer name = {.arena = pc_test_arena()};
    pc_buffer_fill(&name, 'x', 2 << 20);
    symbols_fixture_write("symfs/huge.so", library(TEST_BINARY, NULL, pc_buffer_cstr(&name)));
    symbols_fixture_write("symfs/small.so", library(TEST_BINARY, NULL, "small"));
    fixture->ctx.limits.memory_bytes = 1 << 20;
    CHECK_STR(first_name(fixture, "/huge.so", NULL), "?");
    CHECK_STR(first_name(fixture, "/small.so", NULL), "small");
    symbols_fixture_destroy(fixture);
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
             TEST(test_no_files), TEST(test_this_machines_files), TEST(test_the_tools_caches),
             TEST(test_a_debug_link_is_checked_by_its_checksum), TEST(test_packages),
             TEST(test_inputs_share_a_binary_until_it_changes),
             TEST(test_a_huge_binary_costs_only_its_own_names), TEST(test_each_allocation_may_fail))
