#include "core/aggregate/findings.h"

#include "core/aggregate/main_event.h"
#include "core/aggregate/recorder_advice.h"
#include "core/base/plural.h"
#include "core/base/text.h"
#include "core/model/names.h"
#include "core/transform/lists.h"

#include <inttypes.h>

enum {
    FEWEST_SAMPLES = 100, // With fewer, a share of 50% is uncertain by more than 10 points.
    BROKEN_PERCENT = 25,  // Any program loses some stacks in a C library that has no frame pointers.
    FEWEST_STACKS = 10,   // To blame the build on.
    CUT_PERCENT = 5,
    LOST_ONE_IN = 1000,
    LARGEST_DUMP_BYTES = 60 << 10, // The record that holds a dump is at most 64 KiB.
    MODULES_NAMED = 3,
};

/** One input, as far as its main event goes. */
struct checkup {
    struct pc_job *job;
    struct pc_arena *scratch;
    const struct pc_input_info *input;
    const struct pc_observations *observed;
    const struct pc_recorder_advice *advice;
    struct pc_vital_sums *sums;
    uint32_t event;
    struct pc_event_vitals vitals;
    enum pc_call_graph method;
    uint64_t dump_bytes; // 0 if unknown.
};

static double percent_of(uint64_t part, uint64_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *percent_text(struct pc_arena *scratch, double percent) {
    struct pc_buffer text = {.arena = scratch};
    pc_buffer_fixed(&text, percent, percent < 10);
    pc_buffer_char(&text, '%');
    return pc_buffer_cstr(&text);
}

static uint32_t main_event_of(const struct pc_profile *profile, const struct pc_vital_sums *sums,
                              struct pc_arena *scratch) {
    struct pc_event_usage *usage = pc_arena_array(scratch, profile->events.count, sizeof *usage);
    for (size_t id = 0; usage && id < sums->events.count; id++)
        usage[id] = (struct pc_event_usage){.has_samples = sums->events.at[id].samples != 0,
                                            .is_in_all_inputs = sums->events.at[id].inputs == sums->inputs,
                                            .samples = sums->events.at[id].samples};
    const uint32_t event = usage ? pc_choose_main_event(profile, usage, scratch) : 0;
    return event < sums->events.count ? event : 0;
}

static bool is_text_of_perf(const struct pc_input_info *input) {
    return strcmp(input->format, "perf-script") == 0;
}

static const struct pc_recorder_advice *advice_for(const struct pc_input_info *input) {
    const char *recorder = pc_original_recorder(&input->metadata);
    return pc_recorder_advice(!recorder && is_text_of_perf(input) ? "perf" : recorder);
}

/* ---- Stacks ---- */

/** Such as " (most in app, libm.so)". Clears the sums that it has used. */
static const char *name_modules(const struct checkup *p) {
    const struct pc_profile *profile = p->job->profile;
    struct pc_buffer text = {.arena = p->scratch};
    for (int named = 0; named < MODULES_NAMED; named++) {
        struct pc_module_vitals *worst = NULL;
        for (size_t i = 0; i < p->sums->modules.count; i++) {
            struct pc_module_vitals *row = &p->sums->modules.at[i];
            if (row->event == p->event && (!worst || row->ends_early > worst->ends_early))
                worst = row;
        }
        if (!worst || percent_of(worst->ends_early, p->vitals.weight) < 2)
            break;
        worst->ends_early = 0;
        const struct pc_bytes name =
            pc_text_basename(pc_profile_text(profile, profile->modules.at[worst->module].path));
        pc_buffer_printf(&text, "%s%.*s", named ? ", " : " (in ", (int)PC_MIN(name.size, 64),
                         (const char *)name.data);
    }
    pc_buffer_str(&text, text.size ? ")" : "");
    return pc_buffer_cstr(&text);
}

static uint64_t samples_kept(const struct pc_vital_sums *sums) {
    uint64_t kept = 0;
    for (size_t id = 0; id < sums->events.count; id++)
        kept = pc_saturating_add(kept, sums->events.at[id].samples);
    return kept;
}

/** Without frame pointers, a walk may never find a caller either. A translation always has the field of a
 * call chain, so there the command tells; or failing that, that no sample at all has a caller. */
static bool lacks_call_chains(const struct checkup *p) {
    if (p->vitals.with_callers)
        return false;
    return !p->observed->call_chains || p->observed->call_chains < p->input->samples_read ||
           p->method == PC_CALL_GRAPH_NONE ||
           (p->method == PC_CALL_GRAPH_UNKNOWN && samples_kept(p->sums) >= p->input->samples_read);
}

static double find_broken_stacks(const struct checkup *p) {
    const double early = percent_of(p->vitals.weight_by_end[PC_END_EARLY], p->vitals.weight);
    const double deep = percent_of(p->vitals.weight_by_end[PC_END_TOO_DEEP], p->vitals.weight);
    if (early >= BROKEN_PERCENT && p->vitals.samples >= FEWEST_STACKS)
        pc_report_finding(p->job->report, PC_FINDING_BROKEN_STACKS, p->input->name,
                          pc_arena_printf(p->scratch, "%s, or build that code with -fno-omit-frame-pointer",
                                          p->advice->unwinding),
                          "%s of the weight is in stacks that break off in code without frame pointers%s, so "
                          "callers are missing or wrong",
                          percent_text(p->scratch, early), name_modules(p));
    if (deep >= CUT_PERCENT)
        pc_report_finding(p->job->report, PC_FINDING_CUT_STACKS, p->input->name,
                          "raise the limit with `sysctl kernel.perf_event_max_stack=1024`",
                          "%s of the weight is in stacks that the kernel cut at its limit on frames, so "
                          "their outer callers are missing",
                          percent_text(p->scratch, deep));
    return early + deep;
}

static double find_cut_stacks(const struct checkup *p, double percent, uint64_t dump_bytes) {
    if (percent >= CUT_PERCENT)
        pc_report_finding(
            p->job->report, PC_FINDING_CUT_STACKS, p->input->name,
            dump_bytes < LARGEST_DUMP_BYTES
                ? p->advice->larger_dumps
                : "no dump can be larger: build with -fno-omit-frame-pointer, and record with frame pointers",
            "%s of the stacks are cut short by the size of their stack dump (%" PRIu64
            " bytes), so their outer callers are missing",
            percent_text(p->scratch, percent), dump_bytes);
    return percent;
}

/** This and the two above return how much has lost its outer callers, in percent, be that a finding or not.
 */
static double find_in_stacks(const struct checkup *p) {
    const struct pc_counter *counter = &p->job->profile->events.at[p->event].counter;
    const uint64_t *by_end = p->vitals.weight_by_end;
    // The unwinder counts the samples of all events, before any filter.
    if (p->observed->stack_dumps)
        return find_cut_stacks(
            p, percent_of(PC_MIN(p->observed->short_dumps, p->vitals.incomplete), p->vitals.samples),
            p->observed->dump_bytes);
    // --remove-method may have taken the frames that would tell.
    const bool has_all_frames = !pc_listed(p->job->options->remove_methods);
    if (lacks_call_chains(p) && (has_all_frames || p->method == PC_CALL_GRAPH_NONE)) {
        pc_report_finding(p->job->report, PC_FINDING_NO_CALL_CHAINS, p->input->name, p->advice->call_chains,
                          "the samples have no call chains, so no time is shown under any caller");
        return 100;
    }
    if (!has_all_frames || p->method == PC_CALL_GRAPH_LBR)
        return 0;
    if (p->method != PC_CALL_GRAPH_DWARF)
        return p->observed->call_chains || (is_text_of_perf(p->input) && !counter->known)
                   ? find_broken_stacks(p)
                   : 0;
    // The recorder has unwound the stacks, and does not say why one stops short of its thread's start. Only a
    // small dump is a likely cause.
    if (!p->dump_bytes || p->dump_bytes >= LARGEST_DUMP_BYTES)
        return 0;
    return find_cut_stacks(p,
                           percent_of(by_end[PC_END_EARLY], p->vitals.weight) +
                               percent_of(by_end[PC_END_OPEN], p->vitals.weight) +
                               percent_of(by_end[PC_END_TOO_DEEP], p->vitals.weight),
                           p->dump_bytes);
}

/* ---- Numbers of samples ---- */

static void find_lost_samples(const struct checkup *p, uint64_t read, uint64_t lost) {
    if (lost > read / LOST_ONE_IN)
        pc_report_finding(p->job->report, PC_FINDING_LOST_SAMPLES, p->input->name, p->advice->larger_buffer,
                          "the recorder lost %s of the samples (%" PRIu64
                          "), so busy moments weigh too little",
                          percent_text(p->scratch, percent_of(lost, pc_saturating_add(read, lost))), lost);
    if (p->observed->throttles > read / LOST_ONE_IN)
        pc_report_finding(p->job->report, PC_FINDING_LOST_SAMPLES, p->input->name, p->advice->lower_frequency,
                          "the kernel throttled sampling %" PRIu64
                          " time%s, so busy moments weigh too little",
                          p->observed->throttles, pc_plural(p->observed->throttles));
}

/** An event whose every occurrence is recorded, such as a tracepoint or an allocation, is exact however rare.
 */
static bool is_sampled(const struct pc_profile *profile, uint32_t id) {
    const struct pc_event_type *event = &profile->events.at[id];
    if (!event->counter.known)
        return event->counted && pc_event_unit(profile, id).dimension != PC_UNIT_SIZE &&
               strcmp(profile->inputs.at[0].format, "art-trace") != 0; // It may have traced every call.
    return event->counter.by_frequency || event->counter.interval > 1 ||
           event->counter.type == PC_ATTR_HARDWARE ||
           pc_counter_is_clock(event->counter.type, event->counter.config);
}

static void find_few_samples(struct pc_job *job, const struct pc_vital_sums *sums, uint32_t event) {
    const uint64_t samples = event ? sums->events.at[event].samples : 0;
    const uint64_t read = job->report->samples.read;
    // That a filter has left none is told as an unused option.
    if (samples >= FEWEST_SAMPLES || (samples ? !is_sampled(job->profile, event) : read != 0))
        return;
    const char *advice = samples_kept(sums) < FEWEST_SAMPLES && read >= FEWEST_SAMPLES
                             ? "filter less narrowly, or record for longer"
                             : advice_for(pc_job_input(job))->more_samples;
    if (samples)
        pc_report_finding(job->report, PC_FINDING_FEW_SAMPLES, "", advice,
                          "%.100s has only %" PRIu64 " sample%s, so its shares are mostly chance",
                          pc_profile_cstr(job->profile, job->profile->events.at[event].name), samples,
                          pc_plural(samples));
    else
        pc_report_finding(job->report, PC_FINDING_FEW_SAMPLES, "", advice, "there are no samples");
}

/* ---- Names and options ---- */

static void weigh_unnamed_modules(struct pc_job *job, const struct pc_vital_sums *sums, uint32_t event) {
    const struct pc_profile *profile = job->profile;
    for (size_t i = 0; i < sums->modules.count; i++) {
        const struct pc_module_vitals *row = &sums->modules.at[i];
        const struct pc_module *module = &profile->modules.at[row->module];
        struct pc_unnamed_module *listed =
            row->event == event ? pc_report_find_unnamed(job->report, pc_profile_cstr(profile, module->path),
                                                         pc_profile_cstr(profile, module->build_id))
                                : NULL;
        if (listed)
            listed->percent += percent_of(row->unnamed, sums->events.at[event].weight);
    }
}

static void find_unused_symdirs(struct pc_job *job) {
    const char *const *symdirs = job->options->symdirs;
    const pc_u32_vec *uses = &job->report->symdir_uses;
    for (size_t i = 0; symdirs && symdirs[i]; i++)
        if (i >= uses->count || !uses->at[i])
            pc_report_finding(job->report, PC_FINDING_UNUSED_OPTION, "",
                              "give the binaries of the build that ran; `perfconv info` lists the build ids "
                              "that lack names",
                              "--symdir %s has no file that matches a recorded binary", symdirs[i]);
}

void pc_find_in_input(struct pc_job *job, struct pc_vitals *vitals) {
    struct pc_arena scratch = {.ctx = job->ctx};
    struct checkup p = {.job = job,
                        .scratch = &scratch,
                        .input = pc_job_input(job),
                        .observed = &job->report->observed,
                        .advice = advice_for(pc_job_input(job))};
    find_lost_samples(&p, vitals ? p.input->samples_read : job->report->samples.read,
                      vitals ? p.input->samples_lost : job->report->samples.lost);
    if (vitals) {
        p.sums = &vitals->of_input;
        p.event = main_event_of(job->profile, p.sums, &scratch);
        p.vitals = p.event ? p.sums->events.at[p.event] : p.vitals;
        p.method = vitals->method;
        p.dump_bytes = vitals->dump_bytes;
        vitals->rootless_percent = p.vitals.samples ? find_in_stacks(&p) : 0;
        pc_vitals_next_input(vitals);
    }
    pc_arena_release(&scratch);
}

void pc_find_in_job(struct pc_job *job, struct pc_vitals *vitals) {
    struct pc_arena scratch = {.ctx = job->ctx};
    if (job->profile->inputs.count) {
        const uint32_t event = main_event_of(job->profile, &vitals->of_job, &scratch);
        find_few_samples(job, &vitals->of_job, event);
        weigh_unnamed_modules(job, &vitals->of_job, event);
        find_unused_symdirs(job);
    }
    pc_arena_release(&scratch);
}
