#include "core/os/file.h"
#include "core/transform/frame_rules.h"
#include "tests/support/transform_fixture.h"

#define ART "@/lib/libart.so"
#define JIT "@perf.data_jit_app_cache:1-2"
#define WAIT "art::Monitor::Wait()" ART

/** It stores two overloads of A.run, and A.idle. */
static const struct pc_recording *recording(void) {
    static struct pc_recording stored;
    static struct pc_context ctx;
    if (stored.files.count)
        return &stored;
    pc_context_init(&ctx, NULL);
    stored.arena.ctx = &ctx;
    static struct pc_symbol symbols[] = {{.address = 512, .size = 256, .name = "A.run"},
                                         {.address = 256, .size = 256, .name = "A.run"},
                                         {.address = 768, .size = 256, .name = "A.idle"}};
    struct pc_stored_file *file = pc_recording_file(&stored, pc_bytes_str("a.dex"));
    file->kind = PC_MODULE_DEX;
    file->symbols.at = symbols;
    file->symbols.count = PC_COUNT(symbols);
    return &stored;
}

static const struct {
    const char *recorded, *shown;
} defaults[] = {
    // ART is hidden where it touches Java, on either side.
    {"a" ART ";b" ART ";J@a.dex;c" ART ";main", "J@a.dex;main"},
    {"gc" ART ";f@x.oat;b" ART ";J@a.dex", "gc" ART ";f@x.oat;J@a.dex"},
    {"gc" ART ";run" ART ";main", "gc" ART ";run" ART ";main"},
    {"a@/lib/libartd.so;J@a.dex;b@/lib/mylibart.so", "J@a.dex;b@/lib/mylibart.so"},
    {"lock" ART ";" WAIT ";art_jni_trampoline@boot.oat;b" ART ";J@a.dex", WAIT ";J@a.dex"},
    {"read@libc.so;art_jni_trampoline@boot.oat;J@a.dex", "read@libc.so;J@a.dex"},
    {"a" ART ";?@a.dex;main;b" ART ";?@plain.jar", "?@a.dex;main;b" ART ";?@plain.jar"},
    // JIT code becomes its method, once.
    {"void A.idle(int)" JIT ";main", "A.idle@a.dex;main"},
    {"A.run" JIT ";stub" ART ";A.run@a.dex+260;main", "A.run@a.dex;main"},
    {"A.run" JIT ";A.run@a.dex+520", "A.run@a.dex;A.run@a.dex"},
    {"A.run" JIT ";A.run" JIT "+9", "A.run@a.dex;A.run@a.dex"},
    {"void B.new()" JIT ";x@a_jit_zygote_cache:3-4", "void B.new()@[JIT app cache];x@[JIT zygote cache]"},
    // ArkTS.
    {"BCStub@/ark/stub.an;onClick@a.hap;entry@/ark/stub.an;main", "onClick@a.hap;main"},
    {"BCStub@stub.an", "BCStub@stub.an"},
    // Address 0.
    {"f;g;?+0;junk", "f;g"},
    {"?+0;caller", "?;caller"},
    {"f;g@made-up+0;main", "f;g@made-up;main"},
    {"", ""},
};

static void test_defaults(void) {
    for (size_t i = 0; i < PC_COUNT(defaults); i++)
        CHECK_STR(transform_fixture_stack((struct transform_fixture){.recording = recording()},
                                          defaults[i].recorded),
                  defaults[i].shown);
}

static void test_defaults_leave_their_own_result_alone(void) {
    for (size_t i = 0; i < PC_COUNT(defaults); i++)
        CHECK_STR(transform_fixture_stack((struct transform_fixture){0}, defaults[i].shown),
                  defaults[i].shown);
}

static void test_defaults_are_for_viewers(void) {
    const char *stack = "A.run" JIT ";a" ART ";s@stub.an;?+0;main",
               *same = "A.run" JIT ";a" ART ";s@stub.an;?;main";
    CHECK_STR(transform_fixture_stack(
                  (struct transform_fixture){.options.raw = true, .recording = recording()}, stack),
              same);
    CHECK_STR(transform_fixture_stack(
                  (struct transform_fixture){.to_recording = true, .recording = recording()}, stack),
              same);
    CHECK_STR(
        transform_fixture_stack(
            (struct transform_fixture){.options.show_art_frames = true, .recording = recording()}, stack),
        "A.run@a.dex;a" ART ";s@stub.an");
}

static void test_nothing_is_built_unless_needed(void) {
    struct transform_fixture fixture = {.options.raw = true};
    REQUIRE(transform_fixture_start(&fixture));
    CHECK(fixture.feed.rules == NULL);
    transform_fixture_finish(&fixture);
    CHECK(!pc_transforms_requested(&(struct pc_options){.show_art_frames = true}));
    CHECK(pc_transforms_requested(&(struct pc_options){.granularity = PC_BY_LINE}));
    CHECK(pc_transforms_requested(&(struct pc_options){.cpus = IDS(1, 1)}));
}

static void test_text_input(void) {
    CHECK_STR(transform_fixture_stack((struct transform_fixture){0}, "f+0;g+0;main+0"), "f;g;main");
    CHECK_STR(
        transform_fixture_stack((struct transform_fixture){0}, "B.go" JIT ";nterp" ART ";B.go@b.dex;main"),
        "B.go@b.dex;main");
}

static void test_an_input_does_not_see_the_methods_of_another(void) {
    struct transform_fixture fixture = {.merging = true};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, "e 1/1 t 1 1: B.go" JIT ";B.go@b.dex");
    transform_fixture_next_input(&fixture);
    transform_fixture_feed(&fixture, "e 1/1 t 1 1: B.go" JIT);
    CHECK_STR(transform_fixture_finish(&fixture),
              "e 1/1 t 1 1: B.go@b.dex\ne 1/1 t 1 1: B.go@[JIT app cache]\n");
}

static void test_remove_method(void) {
    struct transform_fixture fixture = {.options = {.raw = true, .remove_methods = LIST("^log", "_\\d+$")}};
    CHECK_STR(transform_fixture_stack(fixture, "logd;f>log;log>g;log>log2;?;pool_12;catalog"),
              "f;g;?;catalog");
    CHECK_STR(transform_fixture_run(&fixture, "e 1/1 t 1 1: log"), "");
    CHECK_STR(fixture.notes, "1 samples left out by --remove-method\n");
    transform_fixture_run(&fixture, "e 1/1 t 1 1: main");
    CHECK_STR(fixture.notes, "--remove-method matches no function ('^log' was read both as a pattern and as "
                             "plain text); `perfconv top` lists the names\n");
}

static struct pc_frame leaf_of(const struct transform_fixture *fixture, size_t total) {
    const struct pc_profile *profile = fixture->job.profile;
    return profile->frames.at[profile->stacks.at[profile->totals.at[total].stack].leaf];
}

static void test_proguard_acts_on_java_and_keeps_addresses(void) {
    const char *path = pc_test_scratch_path("mapping.txt");
    pc_test_write(path, pc_bytes_str("app.Main -> a:\n    void run() -> b\n"));
    struct transform_fixture fixture = {.options.proguard_mapping_files = LIST(path), .to_recording = true};
    CHECK_STR(
        transform_fixture_stack(fixture, "void a.b(int)" JIT ";a.b@x.odex;a.c@x.dex;a.b@x.so;a.b;z.b@x.dex"),
        "app.Main.run" JIT ";app.Main.run@x.odex;app.Main.c@x.dex;a.b@x.so;app.Main.run;z.b@x.dex");

    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, "e 1/1 t 1 1: a.b@x.dex+300");
    struct pc_frame leaf = leaf_of(&fixture, 0);
    CHECK(leaf.address == 300 && leaf.symbol_offset == 44 && leaf.symbol_size == 256);
    transform_fixture_finish(&fixture);

    CHECK_STR(transform_fixture_stack(fixture, "a.b@base.apk;a.b@/memfd:jit-cache;a.b@x.so.1;a.b@x.hap"),
              "app.Main.run@base.apk;app.Main.run@/memfd:jit-cache;a.b@x.so.1;a.b@x.hap");
    transform_fixture_run(&fixture, "e 1/1 t 1 1: z.b@x.dex");
    CHECK_CONTAINS(fixture.notes, "maps no class that was sampled");
    pc_test_write(path, pc_bytes_str("something else\n"));
    CHECK(!transform_fixture_start(&fixture));
    CHECK_CONTAINS(fixture.ctx.error, "mapping.txt is no mapping file");
    fixture.options.proguard_mapping_files = LIST(pc_test_scratch_path("missing.txt"));
    CHECK(!transform_fixture_start(&fixture));
    CHECK_CONTAINS(fixture.ctx.error, "missing.txt");
}

static void write_mapping(const char *folder, const char *class) {
    REQUIRE(pc_os_make_folder(pc_test_scratch_path(folder), 0700));
    pc_test_write(pc_test_scratch_path(pc_arena_printf(pc_test_arena(), "%s/mapping.txt", folder)),
                  pc_bytes_str(pc_arena_printf(pc_test_arena(), "%s -> a:", class)));
}

static void test_each_input_gets_the_mapping_of_its_version(void) {
    write_mapping("outside", "Outside");
    write_mapping("maps", "Top");
    write_mapping("maps/shop", "AnyVersion");
    write_mapping("maps/shop/7", "Seven");
    write_mapping("maps/shop/8", "Eight");
    static const char *const inputs[][2] = {
        {"shop", "8"}, {"shop", "9"}, {"shop", "7"}, {"..", "outside"}, {"shop", "7/../../../outside"},
        {"shop", "."}, {"shop", NULL}};
    struct transform_fixture fixture = {.options.proguard_dir = pc_test_scratch_path("maps"),
                                        .merging = true,
                                        .app = "shop",
                                        .app_version = "7"};
    REQUIRE(transform_fixture_start(&fixture));
    transform_fixture_feed(&fixture, "e 1/1 t 1 1: a.f");
    for (size_t i = 0; i < PC_COUNT(inputs); i++) {
        fixture.app = inputs[i][0];
        fixture.app_version = inputs[i][1];
        transform_fixture_next_input(&fixture);
        transform_fixture_feed(&fixture, "e 1/1 t 1 1: a.f");
    }
    CHECK_STR(transform_fixture_finish(&fixture),
              "e 1/1 t 1 1: Seven.f\ne 1/1 t 1 1: Eight.f\ne 1/1 t 1 1: a.f\ne 1/1 t 1 1: Seven.f\n"
              "e 1/1 t 1 1: a.f\ne 1/1 t 1 1: a.f\ne 1/1 t 1 1: a.f\ne 1/1 t 1 1: a.f\n");
    CHECK_CONTAINS(fixture.notes, "has no mapping for shop version 9");
    CHECK_CONTAINS(fixture.notes, "cannot be the name of a folder");
    CHECK_CONTAINS(fixture.notes, "does not state both its app and its version");
    fixture.options.proguard_dir = pc_test_scratch_path("maps/mapping.txt");
    CHECK(!transform_fixture_start(&fixture));
    CHECK_CONTAINS(fixture.ctx.error, "is no folder");
}

static void test_granularity(void) {
    static const struct {
        enum pc_granularity granularity;
        bool to_recording;
        size_t stacks;
        uint64_t last_address;
    } cases[] = {
        {.granularity = PC_BY_ADDRESS, .to_recording = false, .stacks = 5, .last_address = 25},
        {.granularity = PC_BY_LINE, .to_recording = false, .stacks = 4, .last_address = 0},
        {.granularity = PC_BY_FUNCTION, .to_recording = false, .stacks = 3, .last_address = 0},
        {.granularity = PC_BY_LINE, .to_recording = true, .stacks = 4, .last_address = 25},
        {.granularity = PC_BY_FUNCTION, .to_recording = true, .stacks = 3, .last_address = 11},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct transform_fixture fixture = {.options.granularity = cases[i].granularity,
                                            .to_recording = cases[i].to_recording};
        REQUIRE(transform_fixture_start(&fixture));
        transform_fixture_feed(&fixture,
                               "e 1/1 t 1 1: ?@m+1\ne 1/1 t 1 1: ?@m+2\n"
                               "e 1/1 t 1 1: f>g@m+11\ne 1/1 t 1 1: f>g@m+12\ne 1/1 t 1 1: f>g@m+25");
        CHECK_INT(fixture.job.profile->stacks.count - 1, cases[i].stacks);
        CHECK_INT(leaf_of(&fixture, 4).address, cases[i].last_address);
        CHECK_CONTAINS(transform_fixture_finish(&fixture), "f>g@m\n");
    }
}

PC_TEST_MAIN(TEST(test_defaults), TEST(test_defaults_leave_their_own_result_alone),
             TEST(test_defaults_are_for_viewers), TEST(test_nothing_is_built_unless_needed),
             TEST(test_text_input), TEST(test_an_input_does_not_see_the_methods_of_another),
             TEST(test_remove_method), TEST(test_proguard_acts_on_java_and_keeps_addresses),
             TEST(test_each_input_gets_the_mapping_of_its_version), TEST(test_granularity))
