#include "core/aggregate/private_matter.h"

#include "core/base/plural.h"
#include "core/base/text.h"
#include "core/synthesize/layout.h"
#include "core/transform/private_text.h"

#include <inttypes.h>

struct list {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    pc_private_items items;
};

static void add(struct list *list, const char *code, const char *text) {
    PC_VEC_PUSH(list->arena, &list->items, (struct pc_private_item){.code = code, .text = text});
}

static void add_samples(struct list *list, const char *code, const char *what, uint64_t samples) {
    if (samples)
        add(list, code,
            pc_arena_printf(list->arena, "%s, in %" PRIu64 " sample%s", what, samples, pc_plural(samples)));
}

/** Any but those that perfconv gives a pprof even under --redact (formats/pprof/comments.c). */
static bool has_private_comment(const struct pc_profile *profile) {
    static const char *const ours[] = {"App: ",       "App version: ",      "#Architecture: ",
                                       "#Recording ", "The recorder lost ", "The recording was damaged;"};
    for (size_t i = 0; i < profile->comments.count; i++) {
        size_t k = 0;
        while (k < PC_COUNT(ours) &&
               !pc_bytes_starts(pc_profile_text(profile, profile->comments.at[i]), ours[k]))
            k++;
        if (k == PC_COUNT(ours))
            return true;
    }
    return false;
}

static void add_metadata(struct list *list, const struct pc_input_info *input) {
    bool has[PC_META_COUNT] = {0}, has_other = false;
    for (size_t i = 0; i <= input->parts.count; i++) {
        const struct pc_metadata *metadata = i ? &input->parts.at[i - 1].metadata : &input->metadata;
        for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
            has[key] |= metadata->text[key] != NULL;
        for (size_t k = 0; k < metadata->other.count; k++) {
            const char *key = metadata->other.at[k].key; // These few come with every translation.
            has_other |= !pc_bytes_ends(pc_bytes_str(key), "_version") && strcmp(key, "cpu_count") != 0 &&
                         strcmp(key, "kernel_symbols_available") != 0;
        }
    }
    if (has[PC_META_COMMAND])
        add(list, "command", "the command that was run");
    if (has[PC_META_HOSTNAME])
        add(list, "host", "the host name");
    if (has[PC_META_DEVICE] || has[PC_META_CPU] || has[PC_META_OS_BUILD] || has[PC_META_KERNEL])
        add(list, "device", "the device: its model, CPU, kernel release or build");
    if (has_other || has_private_comment(list->profile) || list->profile->labels.count > 1)
        add(list, "annotations", "meta info, comments or labels");
}

/** Each string is looked at once, however many rows have it. */
static void add_folders(struct list *list) {
    const struct pc_profile *profile = list->profile;
    bool *is_path = pc_arena_array(list->arena, profile->strings.rows.count + 1, sizeof *is_path);
    if (!is_path)
        return;
    for (size_t id = 1; id < profile->modules.count; id++)
        is_path[profile->modules.at[id].path] =
            !pc_bytes_starts(pc_profile_text(profile, profile->modules.at[id].path), "[");
    for (size_t id = 1; id < profile->functions.count; id++)
        is_path[profile->functions.at[id].file] = true;
    struct pc_buffer redacted = {.arena = list->arena};
    uint64_t count = 0;
    uint32_t example = 0;
    for (uint32_t id = 1; id < profile->strings.rows.count; id++) {
        const struct pc_bytes text = pc_profile_text(profile, id);
        const bool may_hold_path =
            !is_path[id] && (memchr(text.data, '/', text.size) || memchr(text.data, '\\', text.size));
        if (may_hold_path)
            pc_redact_text(text, &redacted);
        if (may_hold_path ? redacted.size == text.size : !is_path[id] || !pc_path_has_folder(text))
            continue;
        count++;
        const bool is_personal = pc_bytes_starts(text, "/home/") || pc_bytes_starts(text, "/Users/");
        example = !example || is_personal ? id : example;
    }
    if (count)
        add(list, "folders",
            pc_arena_printf(list->arena, "folders, in %" PRIu64 " path%s such as %.200s", count,
                            pc_plural(count), pc_profile_cstr(profile, example)));
}

static bool is_real_kernel_address(uint64_t address, bool in_kernel) {
    return address && (in_kernel || address >> 48 == 0xffff) && !pc_layout_is_made_up(address);
}

static void add_kernel_addresses(struct list *list) {
    const struct pc_profile *profile = list->profile;
    bool any = false;
    for (size_t id = 1; id < profile->mappings.count; id++)
        any |= is_real_kernel_address(profile->mappings.at[id].start,
                                      profile->mappings.at[id].flags & PC_MAPPING_KERNEL);
    for (size_t id = 1; id < profile->frames.count && !any; id++)
        any = is_real_kernel_address(profile->frames.at[id].address,
                                     profile->frames.at[id].flags & PC_FRAME_KERNEL);
    if (any)
        add(list, "kernel-addresses", "kernel addresses, which give the kernel's layout away");
}

pc_private_items pc_list_private_matter(const struct pc_job *job, struct pc_arena *arena) {
    const struct pc_observations *observed = &job->report->observed;
    struct list list = {.profile = job->profile, .arena = arena};
    add_samples(&list, "stack-memory", "stack memory, which may hold keys and passwords",
                observed->stack_dumps);
    add_samples(&list, "registers", "registers", observed->registers);
    add_samples(&list, "tracepoint-payloads", "tracepoint payloads, such as the arguments of system calls",
                observed->payloads);
    add_metadata(&list, pc_job_input(job));
    add_folders(&list);
    add_kernel_addresses(&list);
    return list.items;
}
