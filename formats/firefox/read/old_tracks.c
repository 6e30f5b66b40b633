#include "formats/firefox/read/old_tracks.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

/** The string in the brackets that end the thread's name, or 0. `comm_out` is what comes before them. */
static uint32_t ending_of(struct pc_profile *profile, const struct pc_firefox_thread *thread,
                          struct pc_bytes *comm_out) {
    const struct pc_bytes name = pc_profile_text(profile, thread->ids.name);
    const size_t open = pc_bytes_ends(name, ")") ? pc_find_last(name, " (") : SIZE_MAX;
    *comm_out = pc_bytes_first(name, open);
    return open == SIZE_MAX
               ? 0
               : pc_profile_string(profile, pc_bytes_after(pc_bytes_first(name, name.size - 1), open + 2));
}

static bool shows_event(const struct pc_firefox_thread *thread, const struct pc_firefox_thread *first,
                        struct pc_bytes ending) {
    return thread->repeats_tid || thread->weights.type != first->weights.type ||
           (!pc_text_contains(ending, " ") &&
            (pc_text_contains(ending, "-") || pc_text_contains(ending, ":")));
}

/** The first track that is not of the main event, or the number of tracks. */
static size_t first_of_other_events(struct pc_json_document *document,
                                    const struct pc_firefox_process *process) {
    const struct pc_firefox_thread *threads = process->threads.at;
    struct pc_map events = {0};
    struct pc_bytes comm;
    size_t first = process->threads.count;
    for (; first > 1; first--) {
        const uint32_t ending = ending_of(document->profile, &threads[first - 1], &comm);
        if (!ending)
            break;
        if (shows_event(&threads[first - 1], &threads[0], pc_profile_text(document->profile, ending)))
            pc_map_put(&document->arena, &events, ending, 0, 1);
    }
    while (first < process->threads.count &&
           !pc_map_get(&events, ending_of(document->profile, &threads[first], &comm), 0))
        first++;
    return first;
}

void pc_firefox_name_old_tracks(struct pc_json_document *document, struct pc_firefox_process *process,
                                uint32_t main_event) {
    struct pc_profile *profile = document->profile;
    const size_t first_other = first_of_other_events(document, process);
    for (size_t i = 0; i < process->threads.count; i++) {
        struct pc_firefox_thread *thread = &process->threads.at[i];
        if (thread->own.is_known)
            continue;
        const char *unit = thread->weights.type == PC_WEIGHT_MILLISECONDS ? "nanoseconds"
                           : thread->weights.type == PC_WEIGHT_BYTES      ? "bytes"
                                                                          : "count";
        struct pc_own_track *own = &thread->own;
        *own = (struct pc_own_track){.is_known = true, .is_timed = true, .thread = thread->ids};
        own->event = (struct pc_event_type){
            .name = main_event, .unit = pc_profile_string(profile, pc_bytes_str(unit)), .counted = true};
        if (i >= first_other) {
            struct pc_bytes comm;
            own->event.name = ending_of(profile, thread, &comm);
            own->thread.name = pc_profile_string(profile, comm);
        }
    }
}
