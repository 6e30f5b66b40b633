#include "core/model/names.h"

#include "core/base/text.h"

static bool starts_with_any(struct pc_bytes text, const char *const *prefixes) {
    while (*prefixes && !pc_bytes_starts(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool ends_with_any(struct pc_bytes text, const char *const *suffixes) {
    while (*suffixes && !pc_bytes_ends(text, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- Modules and frames ---- */

enum pc_module_kind pc_module_kind_of_path(struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    if (pc_bytes_starts(path, "[kernel.kallsyms") || pc_bytes_starts(name, "vmlinux"))
        return PC_MODULE_KERNEL;
    if (ends_with_any(name, LIST(".ko", ".ko.gz", ".ko.xz", ".ko.zst")))
        return PC_MODULE_KERNEL_MODULE;
    // Older versions of simpleperf keep compiled Java in temporary files (Dso::IsForJavaMethod in dso.cpp).
    if (pc_bytes_starts(path, "[JIT ") || pc_text_contains(name, "_jit_app_cache") ||
        pc_text_contains(name, "_jit_zygote_cache") || pc_bytes_starts(name, "TemporaryFile-"))
        return PC_MODULE_JAVA_JIT;
    if (ends_with_any(name, LIST(".dex", ".vdex", ".jar")))
        return PC_MODULE_DEX;
    if (ends_with_any(name, LIST(".hap", ".hsp", ".hqf", ".abc")) ||
        starts_with_any(path, LIST("[anon:ArkTS Code", "[anon:JSVM_JIT", "[anon:v8", "[anon:JS_V8")))
        return PC_MODULE_SCRIPT;
    if ((pc_bytes_starts(name, "perf-") && pc_bytes_ends(name, ".map")) || pc_bytes_starts(name, "jitted-"))
        return PC_MODULE_JIT;
    // hiperf would drop "//anon", so a translation for it has "/_/anon".
    if (path.size == 0 || starts_with_any(path, LIST("//anon", "/_/anon", "[heap]", "[stack", "[anon",
                                                     "/dev/zero", "/anon_hugepage", "/SYSV")))
        return PC_MODULE_ANONYMOUS;
    return PC_MODULE_NATIVE;
}

/** Folded stacks have no modules, but may have flamegraph.pl's suffixes. */
static enum pc_category category_of_name(struct pc_bytes name) {
    if (pc_bytes_ends(name, "_[k]"))
        return PC_CATEGORY_KERNEL;
    if (pc_bytes_ends(name, "_[j]"))
        return PC_CATEGORY_JIT;
    return name.size ? PC_CATEGORY_NATIVE : PC_CATEGORY_OTHER;
}

enum pc_category pc_frame_category(const struct pc_profile *profile, const struct pc_frame *frame) {
    if (frame->flags & PC_FRAME_PSEUDO)
        return PC_CATEGORY_OTHER;
    if (frame->flags & PC_FRAME_KERNEL)
        return PC_CATEGORY_KERNEL;
    if (frame->flags & PC_FRAME_MERGED_JIT)
        return PC_CATEGORY_JAVA;
    uint32_t id = pc_frame_module(profile, frame);
    if (!id)
        return category_of_name(pc_profile_text(profile, profile->functions.at[frame->function].name));

    const struct pc_module *module = &profile->modules.at[id];
    struct pc_bytes path = pc_profile_text(profile, module->path);
    switch (module->kind) {
    case PC_MODULE_KERNEL:
    case PC_MODULE_KERNEL_MODULE:
        return PC_CATEGORY_KERNEL;
    case PC_MODULE_DEX:
        return PC_CATEGORY_JAVA;
    case PC_MODULE_JAVA_JIT:
    case PC_MODULE_JIT:
        return PC_CATEGORY_JIT;
    case PC_MODULE_SCRIPT:
        return PC_CATEGORY_SCRIPT;
    case PC_MODULE_ANONYMOUS:
        return frame->function ? PC_CATEGORY_JIT : PC_CATEGORY_OTHER;
    default: // Java that was compiled ahead of time is in ELF files, as native code is.
        return pc_bytes_ends(path, ".oat") || pc_bytes_ends(path, ".odex") ? PC_CATEGORY_JAVA
                                                                           : PC_CATEGORY_NATIVE;
    }
}

struct pc_bytes pc_module_name(const struct pc_profile *profile, uint32_t module) {
    struct pc_bytes path = pc_profile_text(profile, profile->modules.at[module].path);
    return pc_bytes_starts(path, "[") ? path : pc_text_basename(path);
}

uint32_t pc_unnamed_code_name(struct pc_job *job, struct pc_arena *scratch, uint32_t module) {
    struct pc_bytes base = pc_module_name(job->profile, module);
    if (!job->plan.makes_up_names || base.size == 0)
        return pc_profile_string(job->profile, pc_bytes_str("[unknown]"));
    if (pc_bytes_starts(base, "[") && pc_bytes_ends(base, "]"))
        return pc_profile_string(job->profile, base);

    // The brackets must not take a name past the limit that the input kept to.
    size_t limit = job->ctx->limits.name_bytes;
    struct pc_buffer name = {.arena = scratch};
    pc_buffer_char(&name, '[');
    pc_buffer_bytes(&name, pc_bytes_first(base, limit >= 2 ? limit - 2 : 0));
    pc_buffer_char(&name, ']');
    uint32_t string = pc_profile_string(job->profile, pc_buffer_view(&name));
    pc_arena_free(scratch, name.data);
    return string;
}

/* ---- Labels, events and units ---- */

const bool *pc_find_base_labels(const struct pc_profile *profile, struct pc_arena *arena) {
    bool *is_base = pc_arena_array(arena, profile->labels.count, sizeof *is_base), any = false;
    for (size_t id = 1; is_base && id < profile->labels.count; id++) { // A list is interned after its tail.
        const struct pc_label *label = &profile->labels.at[id];
        is_base[id] =
            is_base[label->next] || (pc_bytes_is(pc_profile_text(profile, label->key), "pprof::base") &&
                                     pc_bytes_is(pc_profile_text(profile, label->text), "true"));
        any |= is_base[id];
    }
    return any ? is_base : NULL;
}

bool pc_event_name_is_clock(struct pc_bytes name) {
    if (pc_bytes_starts(name, "sw-"))
        name = pc_bytes_after(name, 3);
    name = pc_text_split(&(struct pc_bytes){name.data, name.size}, ':');
    name = pc_text_split(&(struct pc_bytes){name.data, name.size}, '/');
    return pc_bytes_is(name, "cpu-clock") || pc_bytes_is(name, "task-clock") ||
           pc_bytes_is(name, PC_WALL_CLOCK);
}

bool pc_event_name_is_wait(struct pc_bytes name) { // OFFCPU_EVENT in perf's util/off_cpu.h.
    return pc_bytes_is(name, "offcpu-time") || starts_with_any(name, LIST("offcpu-time:", "offcpu-time/"));
}

bool pc_event_name_is_switch_out(struct pc_bytes name) {
    return pc_bytes_is(name, "sched:sched_switch") ||
           starts_with_any(name, LIST("sched:sched_switch:", "sched:sched_switch/"));
}

bool pc_event_is_switch_out(const struct pc_profile *profile, uint32_t event) {
    return pc_event_name_is_switch_out(pc_profile_text(profile, profile->events.at[event].name));
}

bool pc_event_in_nanoseconds(const struct pc_profile *profile, uint32_t event) {
    return pc_bytes_is(pc_profile_text(profile, profile->events.at[event].unit), "nanoseconds");
}

/** The names are those of UnitTypes in pprof's internal/measurement/measurement.go. */
struct pc_unit pc_unit_of(struct pc_bytes name) {
    static const struct {
        const char *names[3];
        enum pc_dimension dimension;
        uint64_t scale;
    } units[] = {
        {.names = {"ns", "nanosecond"}, .dimension = PC_UNIT_TIME, .scale = 1},
        {.names = {"us", "μs", "microsecond"}, .dimension = PC_UNIT_TIME, .scale = 1000},
        {.names = {"ms", "millisecond"}, .dimension = PC_UNIT_TIME, .scale = 1000000},
        {.names = {"s", "sec", "second"}, .dimension = PC_UNIT_TIME, .scale = 1000000000},
        {.names = {"hr", "hour"}, .dimension = PC_UNIT_TIME, .scale = UINT64_C(3600000000000)},
        {.names = {"b", "byte"}, .dimension = PC_UNIT_SIZE, .scale = 1},
        {.names = {"kb", "kbyte", "kilobyte"}, .dimension = PC_UNIT_SIZE, .scale = UINT64_C(1) << 10},
        {.names = {"mb", "mbyte", "megabyte"}, .dimension = PC_UNIT_SIZE, .scale = UINT64_C(1) << 20},
        {.names = {"gb", "gbyte", "gigabyte"}, .dimension = PC_UNIT_SIZE, .scale = UINT64_C(1) << 30},
        {.names = {"tb", "tbyte", "terabyte"}, .dimension = PC_UNIT_SIZE, .scale = UINT64_C(1) << 40},
        {.names = {"pb", "pbyte", "petabyte"}, .dimension = PC_UNIT_SIZE, .scale = UINT64_C(1) << 50},
    };
    uint8_t lower[16]; // Longer than any name above, so a name that is cut matches none.
    name = pc_bytes_first(name, sizeof lower);
    for (size_t i = 0; i < name.size; i++)
        lower[i] = name.data[i] >= 'A' && name.data[i] <= 'Z' ? name.data[i] | 0x20 : name.data[i];
    struct pc_bytes whole = pc_bytes_of(lower, name.size);
    bool is_plural = whole.size > 2 && pc_bytes_ends(whole, "s");
    struct pc_bytes singular = pc_bytes_first(whole, whole.size - is_plural);
    for (size_t i = 0; i < PC_COUNT(units); i++)
        for (size_t k = 0; k < PC_COUNT(units[i].names) && units[i].names[k]; k++)
            if (pc_bytes_is(whole, units[i].names[k]) || pc_bytes_is(singular, units[i].names[k]))
                return (struct pc_unit){.dimension = units[i].dimension,
                                        .scale = units[i].scale,
                                        .base = units[i].dimension == PC_UNIT_TIME ? "nanoseconds" : "bytes"};
    return (struct pc_unit){.dimension = PC_UNIT_OTHER, .scale = 1};
}

struct pc_unit pc_event_unit(const struct pc_profile *profile, uint32_t event) {
    return pc_unit_of(pc_profile_text(profile, profile->events.at[event].unit));
}
