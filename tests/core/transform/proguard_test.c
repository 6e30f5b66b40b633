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
                            "not a class\n"
                            "    void stray() -> t\n"
                            "app.Empty -> b:";
static const char second[] = "app.Main -> a.a:\n    void newer() -> o";

static size_t add(struct pc_proguard *proguard, struct pc_bytes text) {
    struct pc_input *input = PC_NEW(pc_test_arena(), struct pc_input);
    *input = (struct pc_input){.kind = PC_INPUT_MEMORY, .name = "mapping", .memory = text};
    return pc_proguard_add(proguard, input);
}

static const char *restore(struct pc_proguard *proguard, const char *name) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    return pc_proguard_restore(proguard, pc_bytes_str(name), &out) ? pc_buffer_cstr(&out) : "unmapped";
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
        {"a.a.t", "app.Main.t"},
        {"b.s", "app.Empty.s"},
        {"a.s", "unmapped"},
        {"b", "unmapped"},
        {".", "unmapped"},
    };
    struct pc_proguard *proguard = pc_proguard_create(pc_test_arena()->ctx);
    CHECK_INT(add(proguard, pc_bytes_str(first)), 2);
    CHECK_INT(add(proguard, pc_bytes_str(second)), 1);
    CHECK_INT(add(proguard, pc_bytes_str("")), 0);
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(restore(proguard, cases[i][0]), cases[i][1]);
    pc_proguard_destroy(proguard);
}

static void test_a_file_of_many_windows(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    pc_buffer_fill(&text, '#', 1 << 20);
    for (int i = 0; i < 20000; i++)
        pc_buffer_printf(&text, "\napp.Class%d -> c%d:\n    void method%d() -> m", i, i, i);
    struct pc_input input = {.kind = PC_INPUT_PATH, .name = pc_test_scratch_path("mapping.txt")};
    pc_test_write(input.name, pc_buffer_view(&text));

    struct pc_proguard *proguard = pc_proguard_create(pc_test_arena()->ctx);
    CHECK_INT(pc_proguard_add(proguard, &input), 20000);
    for (int i = 19999; i >= 0; i -= 97)
        CHECK_STR(restore(proguard, pc_arena_printf(pc_test_arena(), "c%d.m", i)),
                  pc_arena_printf(pc_test_arena(), "app.Class%d.method%d", i, i));
    pc_proguard_destroy(proguard);
}

PC_TEST_MAIN(TEST(test_names), TEST(test_a_file_of_many_windows))
