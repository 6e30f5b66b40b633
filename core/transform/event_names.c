#include "core/transform/event_names.h"

#include "core/base/text.h"

/** The common name, which is simpleperf's, and then perf's and hiperf's others. */
static const char *const generic_events[][3] = {
    {"cpu-cycles", "cycles"},
    {"instructions"},
    {"cache-references"},
    {"cache-misses"},
    {"branch-instructions", "branches"},
    {"branch-misses"},
    {"bus-cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend"},
    {"stalled-cycles-backend", "idle-cycles-backend"},
    {"ref-cycles", "ref-cpu-cycles"},
    {"cpu-clock"},
    {"task-clock"},
    {"page-faults", "faults"},
    {"context-switches", "cs"},
    {"cpu-migrations", "migrations"},
    {"minor-faults", "page-faults-min"},
    {"major-faults", "page-faults-maj"},
    {"alignment-faults"},
    {"emulation-faults"},
};

/** Terms that say how samples are taken, and not what is counted. */
static const char *const sampling_terms[] = {"period",     "freq",      "call-graph", "time",
                                             "stack-size", "max-stack", "inherit",    "no-inherit"};

/** An event as perf spells it: "event:modifiers", "event/terms/modifiers" or "pmu/event,terms/modifiers". */
struct event_parts {
    struct pc_bytes event, terms, modifiers;
};

/** As the kernel names them on Intel's hybrid CPUs, on Arm and on Apple's. */
static bool is_pmu_of_some_cores(struct pc_bytes name) {
    return pc_bytes_starts(name, "cpu_") || pc_bytes_starts(name, "armv") || pc_bytes_starts(name, "apple_");
}

static struct event_parts take_apart(struct pc_bytes rest) {
    struct event_parts parts = {.event = pc_text_split(&rest, '/')};
    parts.terms = pc_text_split(&rest, '/');
    if (pc_bytes_is(parts.event, "cpu") || is_pmu_of_some_cores(parts.event))
        parts.event = pc_text_split(&parts.terms, ',');
    parts.modifiers = parts.event;
    parts.event = pc_text_split(&parts.modifiers, ':');
    if (rest.size)
        parts.modifiers = rest;
    return parts;
}

static const char *generic_name(struct pc_bytes event) {
    if (pc_bytes_starts(event, "hw-") || pc_bytes_starts(event, "sw-"))
        event = pc_bytes_after(event, 3);
    for (size_t i = 0; i < PC_COUNT(generic_events); i++)
        for (const char *const *name = generic_events[i]; *name; name++)
            if (pc_bytes_is(event, *name))
                return generic_events[i][0];
    return NULL;
}

static bool only_sampling_terms(struct pc_bytes terms) {
    while (terms.size) {
        struct pc_bytes term = pc_text_split(&terms, ',');
        struct pc_bytes key = pc_text_split(&term, '=');
        size_t i = 0;
        while (i < PC_COUNT(sampling_terms) && !pc_bytes_is(key, sampling_terms[i]))
            i++;
        if (i == PC_COUNT(sampling_terms))
            return false;
    }
    return true;
}

/** User and kernel are kept, as they narrow what is counted. Precision, pinning and the like are not.
 *  NULL if there is any other. */
static const char *common_modifiers(struct pc_bytes modifiers) {
    static const char known[] = "ukpPSDWHeb:";
    for (size_t i = 0; i < modifiers.size; i++)
        if (!memchr(known, modifiers.data[i], sizeof known - 1))
            return NULL;
    bool user = pc_text_contains(modifiers, "u");
    return user == pc_text_contains(modifiers, "k") ? "" : user ? ":u" : ":k";
}

void pc_common_event_name(struct pc_bytes name, struct pc_buffer *out) {
    struct event_parts parts = take_apart(name);
    const char *event = generic_name(parts.event);
    const char *modifiers = common_modifiers(parts.modifiers);
    if (event && modifiers && only_sampling_terms(parts.terms))
        pc_buffer_printf(out, "%s%s", event, modifiers);
    else
        pc_buffer_bytes(out, name);
}

static bool is_raw_code(struct pc_bytes event) {
    uint64_t code = 0;
    return pc_text_contains(event, "=") || pc_bytes_starts(event, "r0x") ||
           (pc_bytes_starts(event, "r") && pc_text_number(pc_bytes_after(event, 1), 16, &code));
}

struct pc_bytes pc_event_name_on_all_cores(struct pc_bytes name, struct pc_buffer *out) {
    struct pc_bytes rest = name;
    const struct pc_bytes pmu = pc_text_split(&rest, '/');
    const struct event_parts parts = take_apart(name);
    if (!is_pmu_of_some_cores(pmu) || !parts.event.size || is_raw_code(parts.event))
        return pc_bytes_str("");
    if (generic_name(parts.event) && common_modifiers(parts.modifiers) && only_sampling_terms(parts.terms)) {
        pc_common_event_name(name, out);
        return pmu;
    }
    pc_buffer_bytes(out, parts.event);
    if (!only_sampling_terms(parts.terms)) {
        pc_buffer_char(out, '/');
        pc_buffer_bytes(out, parts.terms);
        pc_buffer_char(out, '/');
    } else if (parts.modifiers.size) {
        pc_buffer_char(out, ':');
    }
    pc_buffer_bytes(out, parts.modifiers);
    return pmu;
}
