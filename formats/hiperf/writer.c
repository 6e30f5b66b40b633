#include "formats/hiperf/writer.h"

#include "core/os/system.h"
#include "formats/hiperf/writer_files.h"
#include "formats/hiperf/writer_stacks.h"
#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/perfdata/write/writer.h"

#include <time.h>

enum { MONOTONIC = 1, MONOTONIC_RAW = 4, BOOTTIME = 7, NS_PER_S = 1000000000 };

/** Leaves out a clock that SmartPerf's importer would throw on, and lists the events that are only read
 *  along, as hiperf's report expects (HIPERF_ADD_COUNTER in subcommand_report.cpp). */
static void fit_events(struct pc_perfdata_writer *w) {
    struct pc_buffer counters = {.arena = &w->arena};
    for (size_t i = 0; i < w->attrs.count; i++) {
        struct pc_written_event *event = pc_written_attr(w, i);
        struct pc_counter *counter = &event->counter;
        if (counter->clockid > MONOTONIC && counter->clockid != MONOTONIC_RAW && counter->clockid != BOOTTIME)
            counter->has_clockid = false;
        if (pc_written_is_counter(w, event))
            pc_buffer_printf(&counters, "%s%s", counters.size ? "," : "", event->name);
    }
    pc_write_string_feature(w, PC_FEATURE_ADD_COUNTER, counters.size ? pc_buffer_cstr(&counters) : NULL);
}

/** hiperf notes the time before it starts to record (SubCommandRecord::CreateInitRecordFile). With two of its
 *  options it writes the file anew at the end, and notes the time then. */
static uint64_t record_time_s(const struct pc_perfdata_writer *w) {
    const char *command = pc_written_metadata(w)->text[PC_META_COMMAND];
    if (command && (strstr(command, " --delay-unwind") || strstr(command, " --backtrack")))
        return pc_write_wall_end_s(w);
    return pc_input_wall_start_ns(&w->job->profile->inputs.at[0]) / NS_PER_S;
}

/** As ctime() has it, but in UTC and whatever the locale. */
static void write_record_time(struct pc_perfdata_writer *w) {
    struct tm at = {0};
    pc_os_to_calendar((int64_t)record_time_s(w), &at);
    const char *text = pc_arena_printf(&w->arena, "%.3s %.3s %2d %02d:%02d:%02d %d",
                                       &"SunMonTueWedThuFriSat"[3 * at.tm_wday],
                                       &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * at.tm_mon], at.tm_mday,
                                       at.tm_hour, at.tm_min, at.tm_sec, at.tm_year + 1900);
    pc_write_string_feature(w, PC_FEATURE_RECORD_TIME, text);
}

/** With "HongMeng" in the release, hiperf takes pid 2 for a part of the kernel (SubCommandReport::SetHM). The
 *  frames of that kernel's servers are written as ordinary ones, so the word is changed to "Hongmeng". */
static void write_kernel_release(struct pc_perfdata_writer *w) {
    const char *kernel = pc_written_metadata(w)->text[PC_META_KERNEL];
    char *release = kernel ? pc_arena_copy(&w->arena, kernel, strlen(kernel)) : NULL;
    for (char *at = release; at && (at = strstr(at, "HongMeng")); at++)
        at[strlen("Hong")] = 'm';
    pc_write_string_feature(w, PC_FEATURE_OSRELEASE, release);
}

static void finish(struct pc_perfdata_writer *w) {
    fit_events(w);
    pc_write_event_desc(w);
    pc_write_machine(w);
    write_kernel_release(w);
    pc_write_string_feature(w, PC_FEATURE_CMDLINE, pc_written_metadata(w)->text[PC_META_COMMAND]);
    pc_write_string_feature(w, PC_FEATURE_WORKLOAD, pc_written_metadata(w)->text[PC_META_APP]);
    pc_write_version(w);
    write_record_time(w);
    if (pc_write_is_off_cpu(w))
        pc_buffer_le64(pc_perfile_feature(&w->file, PC_FEATURE_CPU_OFF), 1);
    pc_hiperf_write_files(w);
    pc_hiperf_write_stack_tables(w);
}

struct pc_recording_writer *pc_hiperf_open_writer(struct pc_job *job, struct pc_sink *sink) {
    static const struct pc_written_dialect dialect = {
        .id = PC_DIALECT_HIPERF,
        .name = "hiperf",
        .rules = {.adapt_path = pc_hiperf_adapt_path,
                  .needs_thread_names = true,    // Nothing is inherited: it ignores FORK.
                  .excludes_kernel_start = true, // KernelSymbolResolver::Resolve in symbol_manager.cpp.
                  .lowest_address = 2,           // BAD_IP_ADDRESS in callstack_processor.cpp.
                  .max_path_bytes = 900},
        .sample_type = PC_FIELD_IDENTIFIER | PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_ID |
                       PC_FIELD_STREAM_ID | PC_FIELD_CPU | PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .string_alignment = 1,
        .counter_period = UINT64_MAX,        // INFINITE_SAMPLE_PERIOD in perf_events.cpp.
        .ignores_suffix_names = true,        // ThreadManager::UpdateThread in thread_manager.cpp.
        .host_never_unwinds = true,          // CallStackProcessor::UnwindFromRecord is only for devices.
        .dumps_imply_unwound_callers = true, // Its unwinder moves each caller into its call.
        .store_chain = pc_hiperf_store_chain,
        .finish = finish,
    };
    return pc_perfdata_open_writer(job, sink, &dialect);
}
