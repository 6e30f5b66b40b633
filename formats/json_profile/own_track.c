#include "formats/json_profile/own_track.h"

#include "core/base/text.h"
#include "core/model/names.h"

#include <inttypes.h>

void pc_own_track_begin(struct pc_json *json, const struct pc_profile *profile, uint32_t event,
                        uint32_t thread, bool is_timed) {
    const struct pc_event_type *type = &profile->events.at[event];
    const struct pc_thread *row = &profile->threads.at[thread];
    pc_json_open(json, "perfconv", '{');
    pc_json_bytes(json, "event", pc_profile_text(profile, type->name));
    pc_json_bytes(json, "unit", pc_profile_text(profile, type->unit));
    pc_json_bool(json, "counted", type->counted);
    pc_json_bool(json, "timed", is_timed);
    if (row->pid != PC_NO_ID)
        pc_json_int(json, "pid", row->pid);
    if (row->tid != PC_NO_ID)
        pc_json_int(json, "tid", row->tid);
    if (row->name)
        pc_json_bytes(json, "thread", pc_profile_text(profile, row->name));
    if (row->process_name)
        pc_json_bytes(json, "process", pc_profile_text(profile, row->process_name));
}

int64_t pc_own_scaled(struct pc_job *job, int64_t weight, uint64_t factor) {
    int64_t scaled = 0;
    if (__builtin_mul_overflow(weight, (int64_t)factor, &scaled))
        pc_fail(job->ctx, PC_E_UNSUPPORTED,
                "the value %" PRId64 " is too large for this format's unit; pprof can hold it", weight);
    return scaled;
}

void pc_own_track_read(struct pc_json_document *document, struct pc_own_track *out) {
    *out = (struct pc_own_track){.thread = {.pid = PC_NO_ID, .tid = PC_NO_ID}};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "event"))
            out->event.name = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "unit"))
            out->event.unit = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "counted"))
            out->event.counted = document->json.token == PC_JSON_TRUE;
        else if (pc_json_key_is(document, "timed"))
            out->is_timed = document->json.token == PC_JSON_TRUE;
        else if (pc_json_key_is(document, "pid"))
            out->thread.pid = pc_json_thread_id(document);
        else if (pc_json_key_is(document, "tid"))
            out->thread.tid = pc_json_thread_id(document);
        else if (pc_json_key_is(document, "thread"))
            out->thread.name = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "process"))
            out->thread.process_name = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "counts"))
            pc_json_read_decimals(document, &out->counts);
    }
    out->is_known = pc_json_is_closed(document);
}

struct pc_own_rows pc_own_rows_of(struct pc_json_document *document, const struct pc_own_track *track,
                                  const char *file_unit) {
    struct pc_profile *profile = document->profile;
    struct pc_event_type event = track->event;
    const struct pc_unit from = pc_unit_of(pc_bytes_str(file_unit));
    struct pc_unit to = pc_unit_of(pc_profile_text(profile, event.unit));
    // Inputs can only be added up in one unit. And where the two disagree, the viewer's is what was seen.
    if (to.dimension != from.dimension || (to.base && document->feed->job->merging)) {
        event.unit = pc_profile_string(profile, pc_bytes_str(from.base ? from.base : "count"));
        to.scale = 1;
    }
    struct pc_own_rows rows = {.track = track,
                               .factor = PC_MAX(from.scale / to.scale, 1),
                               .divisor = PC_MAX(to.scale / from.scale, 1)};
    rows.sample.event = pc_profile_event(profile, &event);
    rows.sample.thread = pc_feed_thread(document->feed, track->thread);
    return rows;
}

bool pc_own_row(struct pc_own_rows *rows, size_t row, struct pc_decimal *weight) {
    const pc_decimal_vec *counts = &rows->track->counts;
    if (counts->count && (row >= counts->count || !counts->at[row].is_valid))
        return false;
    rows->sample.count = counts->count ? counts->at[row].whole : 1;
    *weight = pc_decimal_times(*weight, rows->factor);
    weight->whole /= (int64_t)rows->divisor;
    return true;
}

bool pc_own_name_is_stand_in(struct pc_bytes name, struct pc_bytes path) {
    if (!pc_bytes_starts(name, "[") || !pc_bytes_ends(name, "]"))
        return false;
    const struct pc_bytes inside = pc_bytes_after(pc_bytes_first(name, name.size - 1), 1);
    const struct pc_bytes module = pc_bytes_starts(path, "[") ? path : pc_text_basename(path);
    return pc_bytes_is(inside, "unknown") || pc_bytes_equal(inside, module) || pc_bytes_equal(name, module);
}

bool pc_own_name_is_no_stack(struct pc_bytes name) {
    return pc_bytes_is(name, "[no stack]");
}
