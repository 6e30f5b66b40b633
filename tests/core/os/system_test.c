// What core/os promises, which every system's file has to keep.
#include "core/io/file.h"
#include "tests/support/test.h"

#include <errno.h>

static struct pc_os_status status_of(const char *path) {
    struct pc_os_status status;
    REQUIRE(pc_os_status(path, &status));
    return status;
}

static const char *written(const char *name, const char *content) {
    const char *path = pc_test_scratch_path(name);
    pc_test_write(path, pc_bytes_str(content));
    return path;
}

static void test_bytes_pass_unchanged(void) {
    const char *path = written("file", "a\r\nb\n\032c");
    CHECK_INT(status_of(path).size, 7);
    CHECK_STR((const char *)pc_test_read(path).data, "a\r\nb\n\032c");
}

static void test_names_in_any_script_and_at_any_length(void) {
    const char *folder = "性能分析 пробы 🔥";
    for (int i = 0; i < 5; i++)
        folder = pc_arena_printf(pc_test_arena(), "%s/%0100d", folder, i);
    const char *path = written(pc_arena_printf(pc_test_arena(), "%s/数据.data", folder), "content");
    CHECK_STR((const char *)pc_test_read(path).data, "content");
    pc_name_vec names = {0};
    REQUIRE(pc_file_list(pc_test_arena(), pc_test_scratch_path(folder), &names) && names.count == 1);
    CHECK_STR(names.at[0], "数据.data");
    char real[PC_OS_PATH_BYTES];
    REQUIRE(pc_os_real_path(pc_arena_printf(pc_test_arena(), "%s/./数据.data", pc_test_scratch_path(folder)),
                            real));
    CHECK_STR(real, path);
}

static void test_a_file_keeps_its_identity_and_replaces_another(void) {
    const char *first = written("first", "new"), *second = written("second", "old");
    const struct pc_os_status one = status_of(first), other = status_of(second);
    CHECK(!pc_os_same_file(&one, &other));
    const int fd = pc_os_open_to_read(first);
    struct pc_os_status opened;
    CHECK(pc_os_open_status(fd, &opened) && pc_os_same_file(&one, &opened));
    REQUIRE(pc_os_rename(first, second));
    struct pc_os_status named = status_of(second);
    CHECK(pc_os_same_file(&one, &named));
    CHECK(pc_os_close(fd));
    CHECK_STR((const char *)pc_test_read(second).data, "new");
    CHECK(!pc_os_status(first, &named) && errno == ENOENT);
}

static void test_an_offset_leaves_the_position_alone(void) {
    const char *path = pc_test_scratch_path("file");
    const int fd = pc_os_create(path, 0666);
    char byte = 0;
    CHECK(pc_os_write(fd, "abc", 3) == 3 && pc_os_write_at(fd, 0, "A", 1) == 1);
    CHECK(pc_os_read_at(fd, 1, &byte, 1) == 1 && byte == 'b');
    CHECK_INT(pc_os_read_at(fd, UINT64_C(1) << 32, &byte, 1), 0);
    CHECK(pc_os_write(fd, "d", 1) == 1 && pc_os_sync(fd) && pc_os_close(fd));
    CHECK_STR((const char *)pc_test_read(path).data, "Abcd");
}

static void test_what_is_in_the_way_is_told_apart(void) {
    const char *file = written("folder/file", "");
    CHECK(pc_os_create(file, 0666) < 0 && errno == EEXIST);
    CHECK(pc_os_create(pc_test_scratch_path("folder"), 0666) < 0 && errno == EEXIST);
    CHECK(!pc_os_make_folder(file, 0777) && errno == EEXIST);
    CHECK(pc_os_create(pc_test_scratch_path("folder/file/inner"), 0666) < 0 && errno == ENOTDIR);
    CHECK(pc_os_create(pc_test_scratch_path("folder/absent/inner"), 0666) < 0 && errno == ENOENT);
}

static void test_a_lock_has_one_holder(void) {
    const char *folder = pc_test_scratch_path("folder"), *path = written("folder/log", "first\n");
    struct pc_os_status status;
    int fd = pc_os_lock_folder(folder, &status);
    CHECK(fd >= 0 && pc_os_lock_folder(folder, &status) < 0 && errno == EBUSY);
    CHECK(pc_os_close(fd) && (fd = pc_os_lock_folder(folder, &status)) >= 0 && pc_os_close(fd));

    const int log = pc_os_open_log(path, 0666), other = pc_os_open_log(path, 0666);
    CHECK(pc_os_try_lock(log) && !pc_os_try_lock(other));
    CHECK_INT(pc_os_write(log, "second\n", 7), 7);
    CHECK_STR((const char *)pc_test_read(path).data, "first\nsecond\n");
    CHECK(pc_os_close(log) && pc_os_close(other));
}

static void test_a_private_file_shows_as_private(void) {
    const char *path = written("file", "");
    const int fd = pc_os_open_to_read(path);
    CHECK(pc_os_set_mode(fd, 0600) && pc_os_close(fd));
    CHECK_INT(status_of(path).mode & 077, 0);
    CHECK_INT(status_of(path).owner, pc_os_user_id());
}

static void test_a_scratch_file_leaves_nothing(void) {
    const int fd = pc_os_create_scratch(pc_test_scratch_path(""));
    CHECK(pc_os_write_at(fd, 0, "x", 1) == 1 && pc_os_close(fd));
    pc_name_vec names = {0};
    CHECK(pc_file_list(pc_test_arena(), pc_test_scratch_path(""), &names) && names.count == 0);
}

static void test_the_calendar_before_1970_and_after_3000(void) {
    static const struct {
        int64_t seconds; // From `date -u -d`.
        int year, month, day;
    } rows[] = {{951782400, 2000, 2, 29}, {-2203891200, 1900, 3, 1}, {253402214400, 9999, 12, 31}};
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        struct tm day = {0};
        if ((time_t)rows[i].seconds != rows[i].seconds)
            continue;
        CHECK(pc_os_to_calendar(rows[i].seconds, &day) && day.tm_year + 1900 == rows[i].year &&
              day.tm_mon + 1 == rows[i].month && day.tm_mday == rows[i].day);
        CHECK_INT(pc_os_from_calendar(day), rows[i].seconds);
    }
}

static void test_a_recorded_path_becomes_names_and_nothing_more(void) {
    static const char *const rows[][2] = {
        // Each character from U+F000 on stands for the one that has its last byte.
        {"/data/app/~~a==/base.apk!/lib/性能.so", "root/data/app/~~a==/base.apk!/lib/性能.so"},
        {"/..\\..\\x", "root/..\uf05c..\uf05cx"},
        {"/C:/x", "root/C\uf03a/x"},
        {"/\\\\localhost\\share", "root/\uf05c\uf05clocalhost\uf05cshare"},
        {"/file:stream", "root/file\uf03astream"},
        {"/NUL/con .txt/COM¹/null", "root/\uf04eUL/\uf063on .txt/\uf043OM¹/null"},
        {"/.. /.../x.", "root/..\uf020/..\uf02e/x\uf02e"},
        {"/<a>|\"?*\t\xff", "root/\uf03ca\uf03e\uf07c\uf022\uf03f\uf02a\uf009\uf0ff"},
    };
    for (size_t i = 0; i < PC_COUNT(rows); i++) {
        const char *unchanged = pc_arena_printf(pc_test_arena(), "root%s", rows[i][0]);
        const char *path = pc_path_under(pc_test_arena(), "root", pc_bytes_str(rows[i][0]));
        CHECK_STR(path, PC_OS_HAS_WINDOWS_PATHS ? rows[i][1] : unchanged);
    }
}

PC_TEST_MAIN(TEST(test_bytes_pass_unchanged), TEST(test_names_in_any_script_and_at_any_length),
             TEST(test_a_file_keeps_its_identity_and_replaces_another),
             TEST(test_an_offset_leaves_the_position_alone), TEST(test_what_is_in_the_way_is_told_apart),
             TEST(test_a_lock_has_one_holder), TEST(test_a_private_file_shows_as_private),
             TEST(test_a_scratch_file_leaves_nothing), TEST(test_the_calendar_before_1970_and_after_3000),
             TEST(test_a_recorded_path_becomes_names_and_nothing_more))
