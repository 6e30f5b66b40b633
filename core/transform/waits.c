#include "core/transform/waits.h"

struct pc_wait {
    bool is_open, is_in_begun;
    uint64_t chosen_ns; // When another thread's switch named this one as the next to run; or 0.
    struct pc_held held;
};

void pc_waits_init(struct pc_waits *waits, struct pc_transform *owner, pc_wait_ended *ended) {
    *waits = (struct pc_waits){.owner = owner, .ended = ended};
}

void pc_waits_begin(struct pc_waits *waits, uint64_t thread, struct pc_held held) {
    struct pc_arena *arena = &waits->owner->arena;
    uint32_t row = pc_map_get(&waits->row_of_thread, thread, 0);
    if (!row) {
        if (!PC_VEC_PUSH(arena, &waits->rows, (struct pc_wait){0}))
            return;
        row = (uint32_t)waits->rows.count;
        pc_map_put(arena, &waits->row_of_thread, thread, 0, row);
    }
    struct pc_wait *wait = &waits->rows.at[row - 1];
    if (!wait->is_in_begun)
        PC_VEC_PUSH(arena, &waits->begun, row - 1);
    *wait = (struct pc_wait){.is_open = true, .is_in_begun = true, .held = held};
}

/** An `end_ns` of 0 is unknown. As in simpleperf, a wait with a known end lasts at least 1 ns. */
static void end_wait(struct pc_waits *waits, struct pc_wait *wait, uint64_t end_ns) {
    if (!wait->is_open)
        return;
    wait->is_open = false;
    // Without switch records, the thread's next sample comes only after it has run for a while.
    if (wait->chosen_ns && !waits->has_switch_records)
        end_ns = wait->chosen_ns;
    uint64_t start_ns = wait->held.sample.time_ns;
    waits->ended(waits->owner, wait->held,
                 end_ns > start_ns ? (int64_t)PC_MIN(end_ns - start_ns, INT64_MAX) : end_ns != 0);
}

void pc_waits_end(struct pc_waits *waits, uint64_t thread, uint64_t time_ns) {
    uint32_t row = pc_map_get(&waits->row_of_thread, thread, 0);
    if (row)
        end_wait(waits, &waits->rows.at[row - 1], time_ns);
}

void pc_waits_note_chosen(struct pc_waits *waits, uint64_t thread, uint64_t time_ns) {
    uint32_t row = pc_map_get(&waits->row_of_thread, thread, 0);
    if (row && !waits->rows.at[row - 1].chosen_ns)
        waits->rows.at[row - 1].chosen_ns = time_ns;
}

void pc_waits_end_all(struct pc_waits *waits) {
    for (size_t i = 0; i < waits->begun.count; i++) {
        struct pc_wait *wait = &waits->rows.at[waits->begun.at[i]];
        wait->is_in_begun = false;
        end_wait(waits, wait, 0);
    }
    waits->begun.count = 0;
}
