#include "core/symbols/advice.h"

static enum pc_unnamed_reason reason_of(const struct pc_known_module *module) {
    const struct pc_found *found = &module->found;
    if (found->binary.loan)
        return found->binary.elf->sections.count ? PC_UNNAMED_STRIPPED : PC_UNNAMED_UNREADABLE;
    if (module->has_list || found->breakpad)
        return PC_UNNAMED_STRIPPED;
    return found->refused_path ? found->reason : PC_UNNAMED_NOT_FOUND;
}

static const char *advice_for_native(const struct pc_known_module *module) {
    const struct pc_found *found = &module->found;
    const struct pc_loan *loan = found->binary.loan ? found->binary.loan : found->breakpad;
    if (loan && !loan->names_fit)
        return "its symbols are too large: raise --max-memory";
    if (found->only_debug_file)
        return "only its debug file was found: give the binary too, with --symdir";
    if (found->binary.loan)
        return "give an unstripped copy or its debug file with --symdir, or try --debuginfod";
    if (found->breakpad)
        return "only its Breakpad file was found: give the binary too, with --symdir";
    if (*module->wanted.build_id)
        return "give it, or a folder or archive that holds it, with --symdir";
    return "no build id was recorded: give a copy of the recorded machine's files with --symfs";
}

static const char *advice_for_generated(struct pc_arena *arena, const struct pc_known_module *module) {
    if (module->has_list)
        return "its perf map has no line for these addresses: have the JIT compiler write it later, or write "
               "a jitdump";
    if (!module->missing_map)
        return "have the JIT compiler write a perf-PID.map or a jitdump, and give its folder with --symdir";
    return pc_arena_printf(
        arena,
        "%s was not found: have the JIT compiler write it or a jitdump, and give its folder with --symdir. "
        "In a container the map bears the pid within it: give --symfs /proc/PID/root, or rename the map",
        module->missing_map);
}

static const char *advice_for(struct pc_arena *arena, const struct pc_known_module *module) {
    switch (module->kind) {
    case PC_MODULE_KERNEL:
    case PC_MODULE_KERNEL_MODULE:
        return "give the recorded machine's /proc/kallsyms, copied as root, with --kallsyms";
    case PC_MODULE_DEX:
    case PC_MODULE_JAVA_JIT:
    case PC_MODULE_SCRIPT:
        return "only the recorder can name this code: record a debuggable or profileable app";
    case PC_MODULE_JIT:
    case PC_MODULE_ANONYMOUS:
        return advice_for_generated(arena, module);
    default:
        return advice_for_native(module);
    }
}

/** Whether this machine's files, had they been allowed, could have named the module. */
static bool host_might_help(const struct pc_job *job, const struct pc_known_module *module) {
    const bool only_recorder_can = module->kind == PC_MODULE_DEX || module->kind == PC_MODULE_JAVA_JIT ||
                                   module->kind == PC_MODULE_SCRIPT;
    return !job->options->host_files && !job->options->symfs && !job->ctx->limits.no_files &&
           !only_recorder_can;
}

void pc_advise(struct pc_modules *modules, const struct pc_known_module *module) {
    const struct pc_found *found = &module->found;
    struct pc_report *report = modules->job->report;
    bool refused = found->refused_path && !found->binary.loan && !found->breakpad;
    if (module->unnamed == 0) {
        if (refused && !found->refused_on_host)
            pc_report_note(report, PC_NOTE_WARNING, "binary-refused", 0, "%s was not used for %s: it %s.",
                           found->refused_path, module->wanted.path, found->refused_why);
        return;
    }
    if (module->kind == PC_MODULE_ANONYMOUS && !module->owner)
        return; // Not executable, so these are stray addresses, which nothing could name.
    struct pc_unnamed_module entry = {
        .path = module->wanted.path,
        .build_id = module->wanted.build_id,
        .reason = reason_of(module),
        .advice = advice_for(modules->arena, module),
        .addresses = module->unnamed,
    };
    if (refused)
        entry.advice = pc_arena_printf(modules->arena, "%s %s; %s", found->refused_path, found->refused_why,
                                       module->kind == PC_MODULE_NATIVE && *module->wanted.build_id
                                           ? "give the recorded build with --symdir"
                                           : entry.advice);
    if (host_might_help(modules->job, module))
        entry.advice = pc_arena_printf(
            modules->arena, "%s; this machine's own files are used only with --host-files", entry.advice);
    pc_report_unnamed(report, &entry);
}
