#include "core/model/by_name.h"

uint32_t pc_made_up_mapping(struct pc_profile *profile, uint32_t path, bool in_kernel) {
    if (!path)
        return 0;
    enum pc_module_kind kind = pc_module_kind_of_path(pc_profile_text(profile, path));
    in_kernel |= kind == PC_MODULE_KERNEL || kind == PC_MODULE_KERNEL_MODULE;
    struct pc_mapping mapping = {
        .end = UINT64_MAX,
        .module = pc_profile_module(profile, (struct pc_module){.path = path, .kind = kind}),
        .flags = PC_MAPPING_MADE_UP | (in_kernel ? PC_MAPPING_KERNEL : 0)};
    return pc_profile_mapping(profile, mapping);
}

uint32_t pc_counted_event(struct pc_profile *profile, struct pc_bytes name, bool has_periods) {
    bool is_time =
        pc_event_name_is_clock(name) || pc_event_name_is_wait(name) || pc_bytes_is(name, PC_WALL_CLOCK);
    const char *unit = has_periods && is_time ? "nanoseconds" : "count";
    struct pc_event_type event = {.counted = true};
    event.name = pc_profile_string(profile, name.size ? name : pc_bytes_str("unknown"));
    event.unit = pc_profile_string(profile, pc_bytes_str(unit));
    return pc_profile_event(profile, &event);
}
