// What the names of modules and events tell, in every recorder's spelling.
#include "core/base/text.h"
#include "core/model/profile.h"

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

enum pc_module_kind pc_module_kind_of_path(struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    if (pc_bytes_starts(path, "[kernel.kallsyms") || pc_bytes_starts(name, "vmlinux"))
        return PC_MODULE_KERNEL;
    if (ends_with_any(name, LIST(".ko", ".ko.gz", ".ko.xz", ".ko.zst")))
        return PC_MODULE_KERNEL_MODULE;
    if (pc_bytes_starts(path, "[JIT ") || pc_text_contains(name, "_jit_app_cache") ||
        pc_text_contains(name, "_jit_zygote_cache"))
        return PC_MODULE_JAVA_JIT;
    if (ends_with_any(name, LIST(".dex", ".vdex", ".jar")))
        return PC_MODULE_DEX;
    if (ends_with_any(name, LIST(".hap", ".hsp", ".hqf", ".abc")) ||
        starts_with_any(path, LIST("[anon:ArkTS Code", "[anon:JSVM_JIT", "[anon:v8", "[anon:JS_V8")))
        return PC_MODULE_SCRIPT;
    if ((pc_bytes_starts(name, "perf-") && pc_bytes_ends(name, ".map")) || pc_bytes_starts(name, "jitted-"))
        return PC_MODULE_JIT;
    if (path.size == 0 || starts_with_any(path, LIST("//anon", "[heap]", "[stack", "[anon", "/dev/zero",
                                                     "/anon_hugepage", "/SYSV")))
        return PC_MODULE_ANONYMOUS;
    return PC_MODULE_NATIVE;
}

bool pc_event_name_is_clock(struct pc_bytes name) {
    if (pc_bytes_starts(name, "sw-"))
        name = pc_bytes_after(name, 3);
    name = pc_text_split(&(struct pc_bytes){name.data, name.size}, ':');
    name = pc_text_split(&(struct pc_bytes){name.data, name.size}, '/');
    return pc_bytes_is(name, "cpu-clock") || pc_bytes_is(name, "task-clock");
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
