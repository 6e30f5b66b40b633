#include "core/transform/proguard.h"
#include "tests/support/test.h"

static const char first[] = "# compiler: R8\n"
                            "app.Main -> a.a:\r\n"
                            "# {\"id\":\"sourceFile\",\"fileName\":\"A -> B:\"}\n"
                            "    int count -> f\n"
                            "    1:4:void start(java.lang.String[]):17:20 -> s\r\n"
                            "    5:5:void app.Util.log():3:3 -> i\n"
                            "    5:5:void outer():9 -> i\n"
                            "    void app.Main$Inner.moved() -> m\n"
                            "\tvoid real() -> y\n"
                            "    void lambda$0() -> y\n"
                            "      # {\"id\":\"com.android.tools.r8.synthesized\"}\n"
                            "    void bridge() -> z\n"
                            "      # {\"id\":\"com.android.tools.r8.synthesized\"}\n"
                            "    void old() -> o\n"
                            "a title, and stray blanks\n\n"
                            "void  stray()  ->\tt \n"
                            " app.Empty -> b: ";
static const char second[] = "app.Main -> a.a:\n    void newer() -> o";

static size_t add(struct pc_proguard *proguard, struct pc_bytes text) {
    return pc_proguard_add(proguard,
                           &(struct pc_input){.kind = PC_INPUT_MEMORY, .name = "mapping", .memory = text});
}

static const char *restore(struct pc_proguard *proguard, const char *name) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    uint32_t line = 0;
    return pc_proguard_restore(proguard, pc_bytes_str(name), &line, &out) ? pc_buffer_cstr(&out) : "unmapped";
}

static void test_names(void) {
    static const char *const cases[][2] = {
        {"a.a.s", "app.Main.start"},
        {"a.a.f", "app.Main.f"},
        {"a.a.i", "app.Main.outer"},
        {"a.a.y", "app.Main.real"},
        {"a.a.z", "app.Main.bridge"},
        {"a.a.m", "app.Main$Inner.moved"},
        {"a.a.o", "app.Main.newer"},
        {"a.a.t", "app.Main.stray"},
        {"void a.a.s(int)", "app.Main.start"},
        {"La/a;::s", "app.Main.start"},
        {"a/a:::s_[j]", "app.Main.start_[j]"},
        {"a/a.s_[i]", "app.Main.start_[i]"},
        {"b::s", "unmapped"},
        {"b.s", "app.Empty.s"},
        {"a.s", "unmapped"},
        {"b", "unmapped"},
        {".", "unmapped"},
    };
    struct pc_proguard *proguard = pc_proguard_create(pc_test_arena()->ctx, false);
    CHECK_INT(add(proguard, pc_bytes_str(first)), 2);
    CHECK_INT(add(proguard, pc_bytes_str(second)), 1);
    CHECK_INT(add(proguard, pc_bytes_str("# compiler: R8\n")), 0);
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(restore(proguard, cases[i][0]), cases[i][1]);
    pc_proguard_destroy(proguard);
}

static const char overloads[] = "shop.Cart -> a:\n"
                                "    1:3:int total():10:12 -> c\n"
                                "    4:5:int shop.Item.price():7:8 -> c\n"
                                "    4:5:int sum():30 -> c\n"
                                "    4:5:void clear(int):21 -> c\n"
                                "    6:6:int total():14:14 -> c\n"
                                "    7:8:void shop.Disk.save(long):40:49 -> c\n"
                                "    9:9:void lambda$0(char):50:50 -> c\n"
                                "      # {\"id\":\"com.android.tools.r8.synthesized\"}\n"
                                "    1:2:void open():60:61 -> d\n"
                                "    1:2:void close(int):70:71 -> d\n"
                                "    80:85:void draw() -> e\n";

static const char *restore_line(bool as_simpleperf, const char *name, uint32_t line) {
    struct pc_proguard *proguard = pc_proguard_create(pc_test_arena()->ctx, as_simpleperf);
    struct pc_buffer out = {.arena = pc_test_arena()};
    add(proguard, pc_bytes_str(overloads));
    CHECK(pc_proguard_restore(proguard, pc_bytes_str(name), &line, &out));
    pc_proguard_destroy(proguard);
    return pc_arena_printf(pc_test_arena(), "%s:%u", pc_buffer_cstr(&out), (unsigned)line);
}

static void test_only_a_line_settles_an_ambiguous_name(void) {
    CHECK_STR(restore_line(false, "a.c", 0), "shop.Cart.total|clear|shop.Disk.save:0");
    CHECK_STR(restore_line(false, "a.c", 99), "shop.Cart.total|clear|shop.Disk.save:0");
    CHECK_STR(restore_line(false, "a.c", 2), "shop.Cart.total:11");
    CHECK_STR(restore_line(false, "a.c", 5), "shop.Cart.clear:21");
    CHECK_STR(restore_line(false, "a.c", 8), "shop.Disk.save:0");
    CHECK_STR(restore_line(false, "a.c", 9), "shop.Cart.lambda$0:50");
    CHECK_STR(restore_line(false, "a.d", 1), "shop.Cart.open|close:0");
    CHECK_STR(restore_line(false, "a.e", 82), "shop.Cart.draw:82");
    CHECK_STR(restore_line(true, "a.c", 2), "shop.Disk.save:2");
}

static void test_a_file_of_many_windows(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_buffer_fill(&text, '#', 1 << 20);
    for (int i = 0; i < 20000; i++)
        pc_buffer_printf(&text, "\napp.Class%d -> c%d:\n    void method%d() -> m", i, i, i);
    struct pc_input input = {.kind = PC_INPUT_PATH, .name = pc_test_scratch_path("mapping.txt")};
    pc_test_write(input.name, pc_buffer_view(&text));

    struct pc_proguard *proguard = pc_proguard_create(pc_test_arena()->ctx, false);
    CHECK_INT(pc_proguard_add(proguard, &input), 20000);
    for (int i = 19999; i >= 0; i -= 97)
        CHECK_STR(restore(proguard, pc_arena_printf(pc_test_arena(), "c%d.m", i)),
                  pc_arena_printf(pc_test_arena(), "app.Class%d.method%d", i, i));
    pc_proguard_destroy(proguard);
}

PC_TEST_MAIN(TEST(test_names), TEST(test_only_a_line_settles_an_ambiguous_name),
             TEST(test_a_file_of_many_windows))
