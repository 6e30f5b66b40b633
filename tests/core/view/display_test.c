#include "core/view/display.h"
#include "tests/support/test.h"

static uint32_t add_function(struct pc_profile *profile, const char *name) {
    struct pc_function function = {.name = pc_profile_string(profile, pc_bytes_str(name))};
    return name ? pc_profile_function(profile, function) : 0;
}

static struct pc_frame frame_in(struct pc_profile *profile, const char *path, enum pc_module_kind kind,
                                const char *name) {
    struct pc_frame frame = {.address = 1, .function = add_function(profile, name)};
    if (path) {
        struct pc_module module = {.path = pc_profile_string(profile, pc_bytes_str(path)), .kind = kind};
        struct pc_mapping mapping = {.end = UINT64_MAX, .module = pc_profile_module(profile, module)};
        frame.mapping = pc_profile_mapping(profile, mapping);
    }
    return frame;
}

static void test_names_and_categories(void) {
    static const struct {
        const char *path, *function, *name;
        enum pc_module_kind kind;
        enum pc_category category;
        bool raw;
    } cases[] = {
        {.path = "/lib/libc.so", .function = "read", .name = "read", .category = PC_CATEGORY_NATIVE},
        {.path = "/lib/libc.so", .name = "[libc.so]", .category = PC_CATEGORY_NATIVE},
        {.path = "/lib/libc.so", .name = "[unknown]", .category = PC_CATEGORY_NATIVE, .raw = true},
        {.name = "[unknown]", .category = PC_CATEGORY_OTHER},
        {.function = "read_[k]", .name = "read_[k]", .category = PC_CATEGORY_KERNEL},
        {.function = "run_[j]", .name = "run_[j]", .category = PC_CATEGORY_JIT},
        {.path = "[kernel.kallsyms]",
         .name = "[kernel.kallsyms]",
         .kind = PC_MODULE_KERNEL,
         .category = PC_CATEGORY_KERNEL},
        {.path = "[anon:a/b]",
         .name = "[anon:a/b]",
         .kind = PC_MODULE_ANONYMOUS,
         .category = PC_CATEGORY_OTHER},
        {.path = "/app/base.odex", .function = "a.B.c", .name = "a.B.c", .category = PC_CATEGORY_JAVA},
        {.path = "/app/base.vdex",
         .function = "a.B.d",
         .name = "a.B.d",
         .kind = PC_MODULE_DEX,
         .category = PC_CATEGORY_JAVA},
        {.path = "/tmp/perf-1.map",
         .function = "hot",
         .name = "hot",
         .kind = PC_MODULE_JIT,
         .category = PC_CATEGORY_JIT},
        {.path = "/app/entry.hap",
         .function = "build",
         .name = "build",
         .kind = PC_MODULE_SCRIPT,
         .category = PC_CATEGORY_SCRIPT},
    };
    struct pc_arena *arena = pc_test_arena();
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_options options = {.raw = cases[i].raw};
        struct pc_job job = {.ctx = arena->ctx,
                             .plan = pc_plan_for((struct pc_needs){0}, &options),
                             .profile = pc_profile_create(arena->ctx)};
        struct pc_display display;
        pc_display_init(&display, &job, arena, PC_DISPLAY_FUNCTIONS);
        struct pc_frame frame = frame_in(job.profile, cases[i].path, cases[i].kind, cases[i].function);
        pc_u32_vec rows = {0};
        pc_display_add_frame(&display, pc_profile_frame(job.profile, &frame), &rows);
        REQUIRE(rows.count == 1);
        const uint32_t row = rows.at[0];
        CHECK_STR(pc_profile_cstr(job.profile, display.rows.at[row].name), cases[i].name);
        CHECK_ROW(cases[i].name, display.rows.at[row].category == cases[i].category);
        pc_profile_destroy(job.profile);
    }
}

static void test_a_stack_runs_from_the_root_to_the_innermost_inlined_call(void) {
    struct pc_arena *arena = pc_test_arena();
    struct pc_profile *profile = pc_profile_create(arena->ctx);
    struct pc_job job = {.ctx = arena->ctx, .plan.makes_up_names = true, .profile = profile};
    struct pc_display display;
    pc_display_init(&display, &job, arena, PC_DISPLAY_FUNCTIONS);

    struct pc_frame root = frame_in(profile, "/app", PC_MODULE_NATIVE, "f"), leaf = root;
    leaf.address++;
    leaf.inlined =
        pc_profile_inlined(profile, (struct pc_inlined){.function = add_function(profile, "inner")});
    leaf.inlined = pc_profile_inlined(
        profile, (struct pc_inlined){.function = add_function(profile, "outer"), .inner = leaf.inlined});
    uint32_t frames[2];
    frames[0] = pc_profile_frame(profile, &leaf);
    frames[1] = pc_profile_frame(profile, &root);
    pc_u32_vec rows = {0};
    pc_display_stack(&display, pc_profile_stack_of(profile, frames, 2), &rows);

    REQUIRE(rows.count == 4);
    CHECK_INT(rows.at[0], rows.at[1]); // Two addresses of one function.
    CHECK_STR(pc_profile_cstr(profile, display.rows.at[rows.at[2]].name), "outer");
    CHECK_STR(pc_profile_cstr(profile, display.rows.at[rows.at[3]].name), "inner");
    pc_display_stack(&display, 0, &rows);
    CHECK_INT(rows.count, 0);
    pc_profile_destroy(profile);
}

PC_TEST_MAIN(TEST(test_names_and_categories),
             TEST(test_a_stack_runs_from_the_root_to_the_innermost_inlined_call))
