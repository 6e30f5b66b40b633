#include "core/model/identity_names.h"
#include "tests/support/test.h"

static const char *plain(const char *symbol, bool dots_are_scopes, struct pc_plain_name *parts) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    *parts = pc_plain_name(pc_bytes_str(symbol), dots_are_scopes, &out);
    return pc_buffer_cstr(&out);
}

static void test_what_changes_between_builds_is_left_out(void) {
    static const char *const cases[][3] = {
        // The symbol, its plain name, and the file that it holds.
        {"hash.constprop.0", "hash", ""},
        {"hash.isra.0.part.12.cold", "hash", ""},
        {"hash.cold", "hash", ""},
        {"hash.llvm.1204A5F9", "hash", ""},
        {"hash.__uniq.2049.lto_priv.0", "hash", ""},
        {"f(int) [clone .isra.0] [clone .cold]", "f(int)", ""},
        {"a::f(int) const (.llvm.12.cold.1)", "a::f(int) const", ""},
        {"shop::total::h0123456789abcdef.llvm.7", "shop::total", ""},
        {"poll$0123456789abcdef0123456789abcdef.cfi_jt", "poll", ""},
        {"memcpy@@GLIBC_2.14", "memcpy", ""},
        {"read.isra.0_[k]", "read_[k]", ""},
        {"bpf_prog_0123456789abcdef_filter", "bpf_prog_filter", ""},
        {"Shop$$Lambda$41/0x00007f3a.run", "Shop$$Lambda.run", ""},
        {"void [Shop] Till::Pay()[OptimizedTier1]", "void [Shop] Till::Pay()", ""},
        {"JS:*price /srv/my shop/a.js:11:3", "JS:price /srv/my shop/a.js", "/srv/my shop/a.js"},
        {"LazyCompile:~get price node:fs:11", "JS:get price node:fs", "node:fs"},
        {"JS:+'price a.js:1:2", "JS:price a.js", "a.js"},
        {"JS:^ /a.js:7:9", "JS:(anonymous) /a.js:7:9", "/a.js"},
        {"JS:sum-3-turbofan", "JS:sum-3", ""},
        {"build:[url:pages/Index.ets:12:5]", "build:[url:pages/Index.ets]", "pages/Index.ets"},
        {"price (shop/a.py:11)", "price (shop/a.py)", "shop/a.py"},
        {"py::Till.pay:/srv/a.py", "py::Till.pay:/srv/a.py", "/srv/a.py"},
        {"block in pay - a.rb:4", "block in pay - a.rb", "a.rb"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_plain_name parts;
        CHECK_STR(plain(cases[i][0], false, &parts), cases[i][1]);
        CHECK_ROW(cases[i][0], pc_bytes_is(parts.file, cases[i][2]));
        CHECK_STR(plain(cases[i][1], false, &parts), cases[i][1]);
        CHECK_ROW(cases[i][1], pc_bytes_is(parts.file, cases[i][2]));
    }
}

static void test_names_that_only_look_so_stay_whole(void) {
    static const char *const names[] = {
        "",
        ".cold",
        "app.Weather.cold",
        "java.lang.Object.clone",
        "init.12",
        "main._omp_fn.0",
        "memcpy@plt",
        "?f@@YAXXZ",
        "JS::Evaluate(int)",
        "Script:load",
        "f(int) [clone .other]",
        "-[Till pay:[x]]",
        "shop::h12",
        "f (int)",
        "_[j]",
        "bpf_prog_0123456789abcdef",
    };
    struct pc_plain_name parts;
    for (size_t i = 0; i < PC_COUNT(names); i++)
        CHECK_STR(plain(names[i], false, &parts), names[i]);
    CHECK_STR(plain("main.cold", true, &parts), "main.cold");
}

static void test_the_parts_of_any_name_lie_within_it(void) {
    static const char *const pieces[] = {"JS:",      "*",    " ",    "/",        ":", "1",     ":[",
                                         "]",        "url:", ".py",  " (",       ")", ".cold", "_[j]",
                                         "$$Lambda", "$",    "py::", " [clone ", "a", "-"};
    uint64_t seed = 1;
    size_t wrong = 0;
    for (int round = 0; round < 20000; round++) {
        struct pc_buffer symbol = {.arena = pc_test_arena()};
        for (uint64_t count = pc_test_random(&seed) % 7; count > 0; count--)
            pc_buffer_str(&symbol, pieces[pc_test_random(&seed) % PC_COUNT(pieces)]);
        struct pc_plain_name parts;
        size_t size = strlen(plain(pc_buffer_cstr(&symbol), false, &parts));
        wrong += parts.stem_size + parts.file.size + parts.position_size + parts.tier_mark_size > size;
        wrong += symbol.size > 0 && parts.stem_size == 0;
    }
    CHECK_INT(wrong, 0);
}

static void test_modules(void) {
    static const char *const paths[][3] = {
        // A path, the same without its install folder, and its package.
        {"/data/app/~~a-_Q==/com.shop-x-Y==/oat/arm64/base.odex", "/data/app/com.shop/oat/arm64/base.odex",
         "com.shop"},
        {"/data/app/com.shop-xY==/base.apk!/lib/x.so", "/data/app/com.shop/base.apk!/lib/x.so", "com.shop"},
        {"/data/app/com.shop-2/base.apk", "/data/app/com.shop/base.apk", "com.shop"},
        {"[anon:from /data/app/~~a==/p-b==/base.apk]", "[anon:from /data/app/p/base.apk]", "p"},
        {"/data/app/my-server/bin", "/data/app/my-server/bin", ""},
    };
    for (size_t i = 0; i < PC_COUNT(paths); i++) {
        struct pc_buffer out = {.arena = pc_test_arena()};
        pc_path_without_install_folder(pc_bytes_str(paths[i][0]), &out);
        CHECK_STR(pc_buffer_cstr(&out), paths[i][1]);
        CHECK_ROW(paths[i][0], pc_bytes_is(pc_android_package(pc_bytes_str(paths[i][0])), paths[i][2]));
    }
    static const char *const names[][2] = {
        {"libz.so.1.3", "libz.so"},  {"libc-2.31.so", "libc.so"}, {"shop-0123456789abcdef", "shop"},
        {"perf-41.map", "perf.map"}, {"shop (deleted)", "shop"},  {"worker-2", "worker-2"},
        {"libav1.so", "libav1.so"},
    };
    for (size_t i = 0; i < PC_COUNT(names); i++) {
        struct pc_buffer out = {.arena = pc_test_arena()};
        pc_file_name_without_version(pc_bytes_str(names[i][0]), &out);
        CHECK_STR(pc_buffer_cstr(&out), names[i][1]);
    }
}

PC_TEST_MAIN(TEST(test_what_changes_between_builds_is_left_out),
             TEST(test_names_that_only_look_so_stay_whole), TEST(test_the_parts_of_any_name_lie_within_it),
             TEST(test_modules))
