// The gate on several runs a side, through the public interface: seeded simulations of programs whose
// functions vary from run to run. With ROUNDS=1000 it measures the rates in docs/comparing.md.
#include "core/base/buffer.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RUNS = 5 };
/** In percent. The true rates are about 1%, but of 30 or 40 rounds each is some 3%. */
enum { FEW_ROUNDS_ALLOWANCE = 8 };

/** `main` calls "hot", which has 10% of the samples, and the other functions, which share the rest. */
struct scenario {
    const char *name;
    int runs[2], functions;
    double samples;       // Of a run.
    double variation;     // Of each function's weight, as a standard deviation.
    double run_variation; // Of a factor on all of a run's weights: its length, or the machine's speed.
    int erratic;          // So many of the small functions vary ten times as much.
    bool is_sampled;      // Sampling adds its own noise.
    bool is_skewed;       // The others' weights fall off as 1/rank.
    bool normalize;
    double threshold;
    double most_false_alarms, least_caught; // In percent.
};

static double uniform(uint64_t *seed) {
    return (double)(pc_test_random(seed) % 1000000 + 1) / 1000001;
}

static double normal(uint64_t *seed) {
    const double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(6.283185307179586 * uniform(seed));
}

/** The others shrink as "hot" grows, so the total gives nothing away. */
static void add_run(const struct scenario *s, double hot, uint64_t *seed, struct pc_buffer *out) {
    double ranks = 0;
    for (int i = 1; i < s->functions; i++)
        ranks += s->is_skewed ? 1.0 / i : 1;
    const double samples = s->samples * exp(s->run_variation * normal(seed));
    for (int i = 0; i < s->functions; i++) {
        const double share = i == 0 ? hot : (1 - hot) * (s->is_skewed ? 1.0 / i : 1) / ranks;
        const double variation = s->variation * (i > 0 && i <= s->erratic ? 10 : 1);
        double weight = fmax(samples * share * (1 + variation * normal(seed)), 0);
        weight += s->is_sampled ? sqrt(weight) * normal(seed) : 0;
        pc_buffer_printf(out, i ? "main;f%d " : "main;hot%.0d ", i);
        pc_buffer_int(out, llround(fmax(weight, 0)));
        pc_buffer_char(out, '\n');
    }
}

/** Whether the gate fails, with `cause` in its message. */
static bool fails(struct pc_converter *converter, const struct scenario *s, double hot, const char *cause,
                  uint64_t *seed) {
    struct pc_arena arena = {.ctx = pc_test_arena()->ctx};
    struct pc_input *inputs[2][MOST_RUNS] = {0};
    for (int side = 0; side < 2; side++) {
        for (int run = 0; run < s->runs[side]; run++) {
            struct pc_buffer text = {.arena = &arena};
            add_run(s, side ? hot : 0.10, seed, &text);
            inputs[side][run] = pc_input_from_memory(text.data, text.size, "run");
        }
    }
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    CHECK_INT(pc_converter_diff_runs(converter, inputs[0], (size_t)s->runs[0], inputs[1], (size_t)s->runs[1],
                                     output, &report),
              PC_OK);
    const bool failed =
        pc_report_gate(report) == PC_GATE_FAILED && strstr(pc_report_gate_message(report), cause);
    pc_report_destroy(report);
    pc_output_destroy(output);
    for (int i = 0; i < 2 * MOST_RUNS; i++)
        pc_input_destroy(inputs[i / MOST_RUNS][i % MOST_RUNS]);
    pc_arena_release(&arena);
    return failed;
}

/** $ROUNDS overrides `rounds`. */
static void simulate(struct scenario s, int rounds) {
    struct pc_options options = PC_OPTIONS_INIT;
    options.from = "folded";
    options.has_fail_above = true;
    options.fail_above = s.threshold;
    options.normalize = s.normalize;
    struct pc_converter *converter = pc_converter_create(&options);
    const char *more = getenv("ROUNDS"); // NOLINT(concurrency-mt-unsafe): the test has one thread.
    rounds = more ? (int)strtol(more, NULL, 10) : rounds;
    uint64_t seed = 1;
    double false_alarms = 0, caught = 0;
    for (int round = 0; round < rounds; round++) {
        false_alarms += fails(converter, &s, 0.10, "", &seed) * 100.0 / rounds;
        caught += fails(converter, &s, 0.13, "hot grew", &seed) * 100.0 / rounds;
    }
    pc_converter_destroy(converter);
    printf("%-40s false alarms %5.1f%%, caught %5.1f%%\n", s.name, false_alarms, caught);
    CHECK(false_alarms < s.most_false_alarms);
    CHECK(caught >= s.least_caught);
}

static struct scenario usual(const char *name) {
    return (struct scenario){.name = name,
                             .runs = {5, 5},
                             .functions = 200,
                             .samples = 100000,
                             .variation = 0.05,
                             .threshold = 1,
                             .most_false_alarms = 5,
                             .least_caught = 90.01};
}

static void test_five_runs_a_side_that_vary_by_five_percent(void) {
    simulate(usual("5 and 5 runs"), 100);
    struct scenario s = usual("with --normalize");
    s.normalize = true;
    simulate(s, 40);
    s = usual("10,000 samples, with their noise");
    s.samples = 10000;
    s.is_sampled = true;
    simulate(s, 40);
}

/** In these, chance can move a function by more than the threshold, so only the test keeps the gate quiet. */
static void test_chance_does_not_fail_the_gate(void) {
    struct scenario s = usual("--fail-above 0");
    s.threshold = 0;
    s.most_false_alarms = FEW_ROUNDS_ALLOWANCE;
    simulate(s, 40);
    s = usual("heavy functions, 10 of them erratic");
    s.is_skewed = true;
    s.erratic = 10;
    s.most_false_alarms = FEW_ROUNDS_ALLOWANCE;
    s.least_caught = 85;
    simulate(s, 40);
}

static void test_fewer_runs_see_less_and_stay_quiet(void) {
    static const struct {
        const char *name;
        int base, changed;
        double least_caught;
    } cases[] = {{"3 and 3 runs", 3, 3, 25}, {"2 and 2 runs", 2, 2, 10}, {"5 runs and 1", 5, 1, 15}};
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct scenario s = usual(cases[i].name);
        s.runs[0] = cases[i].base;
        s.runs[1] = cases[i].changed;
        s.is_skewed = true;
        s.most_false_alarms = FEW_ROUNDS_ALLOWANCE;
        s.least_caught = cases[i].least_caught;
        simulate(s, 40);
    }
}

static void test_runs_of_unequal_length_or_speed(void) {
    struct scenario s = usual("speed varies by 10%");
    s.run_variation = 0.10;
    s.most_false_alarms = FEW_ROUNDS_ALLOWANCE;
    s.least_caught = 10;
    simulate(s, 30);
    s = usual("length varies by 50%, --normalize");
    s.run_variation = 0.5;
    s.normalize = s.is_sampled = true;
    simulate(s, 30);
}

static void test_many_functions_hide_no_large_one(void) {
    struct scenario s = usual("2,000 functions");
    s.functions = 2000;
    simulate(s, 5);
}

static void test_identical_runs_leave_the_noise_of_sampling(void) {
    struct scenario s = usual("identical runs");
    s.variation = 0;
    simulate(s, 1);
    // Without any variation every change passes a t-test, but 10 samples a run against 13 may still be
    // chance.
    s.samples = 100;
    s.functions = 10;
    struct pc_options options = PC_OPTIONS_INIT;
    options.has_fail_above = true;
    struct pc_converter *converter = pc_converter_create(&options);
    CHECK(!fails(converter, &s, 0.13, "", &(uint64_t){1}));
    pc_converter_destroy(converter);
}

PC_TEST_MAIN(TEST(test_five_runs_a_side_that_vary_by_five_percent), TEST(test_chance_does_not_fail_the_gate),
             TEST(test_fewer_runs_see_less_and_stay_quiet), TEST(test_runs_of_unequal_length_or_speed),
             TEST(test_many_functions_hide_no_large_one),
             TEST(test_identical_runs_leave_the_noise_of_sampling))
