// The gate on simulated runs: samples are drawn at random from a known program.
#include "core/view/diff.h"
#include "tests/support/test.h"

#include <math.h>

enum { FUNCTIONS = 200, CALLEES = 50, ROUNDS = 100 };

/** `main` calls "group", which calls the first CALLEES functions, and itself the others. */
struct program {
    double samples[FUNCTIONS]; // That each function gets on average.
};

struct result {
    enum pc_gate gate;
    const char *message;
};

static struct program program_of(double samples) {
    struct program program;
    for (int i = 0; i < FUNCTIONS; i++)
        program.samples[i] = samples / FUNCTIONS;
    return program;
}

static struct program slowed(struct program program, int first, int count, double factor) {
    for (int i = first; i < first + count; i++)
        program.samples[i] *= factor;
    return program;
}

/** How many samples arrive, at random times, in an interval that has `mean` of them on average. */
static int64_t poisson(uint64_t *seed, double mean) {
    for (int64_t count = 0;; count++) {
        mean += log((double)(pc_test_random(seed) % 1000000 + 1) / 1000001);
        if (mean < 0)
            return count;
    }
}

static uint32_t frame_of(struct pc_profile *profile, const char *name) {
    struct pc_function function = {.name = pc_profile_string(profile, pc_bytes_str(name))};
    return pc_profile_frame(profile, &(struct pc_frame){.function = pc_profile_function(profile, function)});
}

static void run(struct pc_profile *profile, const struct program *program, uint64_t *seed) {
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[16];
        pc_message_printf(name, sizeof name, "f%d", i);
        uint32_t frames[3], depth = 0;
        frames[depth++] = frame_of(profile, name);
        if (i < CALLEES)
            frames[depth++] = frame_of(profile, "group");
        frames[depth++] = frame_of(profile, "main");
        struct pc_total total = {.event = profile->main_event,
                                 .stack = pc_profile_stack_of(profile, frames, depth)};
        total.count = seed ? poisson(seed, program->samples[i]) : llround(program->samples[i]);
        total.period = total.count * 250000;
        REQUIRE(PC_VEC_PUSH(&profile->arena, &profile->totals, total));
    }
}

/** Without a seed, each function gets exactly its average. */
static struct result judge(struct program base, struct program changed, double threshold, bool normalize,
                           uint64_t *seed) {
    const struct pc_options options = {
        .has_fail_above = true, .fail_above = threshold, .normalize = normalize};
    struct pc_context *ctx = pc_test_arena()->ctx;
    struct pc_job job = {.ctx = ctx,
                         .options = &options,
                         .plan = pc_plan_for((struct pc_needs){0}, &options),
                         .report = pc_report_create(),
                         .profile = pc_profile_create(ctx)};
    REQUIRE(job.report && job.profile);
    struct pc_event_type event = {.name = pc_profile_string(job.profile, pc_bytes_str("cpu-clock")),
                                  .counted = true};
    job.profile->main_event = pc_profile_event(job.profile, &event);
    run(job.profile, &base, seed);
    size_t base_totals = job.profile->totals.count;
    run(job.profile, &changed, seed);
    struct pc_run sides[] = {{.end_total = base_totals},
                             {.first_total = base_totals, .end_total = job.profile->totals.count}};
    job.runs = &(struct pc_runs){.of = {{.at = &sides[0], .count = 1}, {.at = &sides[1], .count = 1}},
                                 .base_totals = base_totals};
    pc_diff_judge(&job, &job.profile->arena, &(pc_comparison_vec){0});
    CHECK_STR(ctx->error, "");
    struct result result = {.gate = job.report->gate,
                            .message = pc_arena_printf(pc_test_arena(), "%s", job.report->gate_message)};
    pc_profile_destroy(job.profile);
    pc_report_destroy(job.report);
    return result;
}

static int failures(struct program base, struct program changed, double threshold, bool normalize) {
    uint64_t seed = 1;
    int count = 0;
    for (int round = 0; round < ROUNDS; round++)
        count += judge(base, changed, threshold, normalize, &seed).gate == PC_GATE_FAILED;
    return count;
}

/** At three standard deviations for each of 200 functions, one run in four would fail. */
static void test_false_alarms_are_rare_however_many_functions_there_are(void) {
    const struct program program = program_of(8000);
    for (int normalize = 0; normalize < 2; normalize++) {
        CHECK(failures(program, program, 0, normalize) <= 7);
        CHECK(failures(program, program, 5, normalize) <= 1);
    }
}

static void test_one_slower_function_is_caught(void) {
    const struct program base = slowed(program_of(2000), 70, 1, 20), changed = slowed(base, 70, 1, 2);
    CHECK_INT(failures(base, changed, 5, false), ROUNDS);
    // 200 more samples, of 2190.
    CHECK_CONTAINS(judge(base, changed, 5, false, NULL).message,
                   "f70 grew by 9.13% of the base's total, which is above 5%");
    CHECK_INT(judge(base, changed, 9.2, false, NULL).gate, PC_GATE_PASSED);
}

static void test_many_slower_callees_are_found_in_their_caller(void) {
    const struct program base = program_of(2000), changed = slowed(base, 0, CALLEES, 2);
    CHECK_INT(failures(base, changed, 5, false), ROUNDS);
    CHECK_INT(failures(base, changed, 5, true), ROUNDS);
    CHECK_STR(
        judge(base, changed, 5, false, NULL).message,
        "the gate fails: in cpu-clock, the total grew by 25%, and group with its callees grew by 25% of the "
        "base's total, which is above 5%. 100% of that growth is on the call path main > group");
    CHECK_CONTAINS(judge(base, changed, 5, true, NULL).message,
                   "the share of group with its callees grew by 15");
}

static void test_a_longer_run_fails_unless_normalized(void) {
    const struct program base = program_of(2000), changed = program_of(3200);
    CHECK_INT(failures(base, changed, 5, false), ROUNDS);
    CHECK(failures(base, changed, 5, true) <= 1);
    CHECK_STR(
        judge(base, changed, 5, false, NULL).message,
        "the gate fails: in cpu-clock, the total grew by 60%, and main with its callees grew by 60% of the "
        "base's total, which is above 5%. No function's share grew much beyond noise, so the run may only "
        "have been longer; --normalize compares shares");
    CHECK_INT(judge(changed, base, 0, false, NULL).gate, PC_GATE_PASSED);
}

/** 195 more than 2000 samples are the first that pass 195² > 9 (2000 + 2195). */
static void test_a_pass_names_the_smallest_growth_that_would_have_failed(void) {
    const struct program base = program_of(2000);
    CHECK_CONTAINS(judge(base, base, 1, false, NULL).message, "could have seen a growth of 9.72%");
    CHECK_INT(judge(base, slowed(base, 0, 194, 1.1), 1, false, NULL).gate, PC_GATE_PASSED);
    CHECK_INT(judge(base, slowed(base, 0, 195, 1.1), 1, false, NULL).gate, PC_GATE_FAILED);
}

PC_TEST_MAIN(TEST(test_false_alarms_are_rare_however_many_functions_there_are),
             TEST(test_one_slower_function_is_caught),
             TEST(test_many_slower_callees_are_found_in_their_caller),
             TEST(test_a_longer_run_fails_unless_normalized),
             TEST(test_a_pass_names_the_smallest_growth_that_would_have_failed))
