// Makes a sample of each entry of a map, and an event of each map that has stacks.
//
// An entry whose stack was empty looks like one of a map without stacks: "@[shop]: 3". Only the rest of the
// map tells which it is, so all entries are held until the end. bpftrace has summed them, and they are few.
#include "formats/bpftrace/bpftrace.h"

#include "core/base/text.h"
#include "core/model/by_name.h"
#include "formats/bpftrace/syntax.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

#define KERNEL_ADDRESSES UINT64_C(0xffff000000000000)

struct entry {
    int64_t value;
    uint64_t line_number;
    uint32_t map; // String.
    uint32_t stack;
};

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_lines lines;
    struct pc_text_functions functions;
    PC_VEC(struct entry) entries;
    struct pc_map maps_with_stacks;
    bool after_hole; // The lines up to the next entry have lost their beginning.

    /* The entry at hand. */
    bool open;
    uint32_t map;
    PC_VEC(struct pc_frame) run; // The lines of the stack that is being read.
    pc_u32_vec kernel, user,
        keys; // Frames. The keys are in their printed order, and the others from the leaf.
};

static struct pc_frame frame_named(struct reader *r, struct pc_bytes name) {
    return (struct pc_frame){.function =
                                 pc_text_function(&r->functions, pc_profile_string(r->profile, name))};
}

static void add_frame(struct reader *r, struct pc_bytes line) {
    struct pc_bpftrace_frame parsed = pc_bpftrace_parse_frame(line);
    struct pc_frame frame = frame_named(r, parsed.name);
    frame.address = parsed.address;
    frame.mapping = pc_made_up_mapping(r->profile, pc_profile_string(r->profile, parsed.module), false);
    if (pc_within_limit(r->arena.ctx, PC_LIMIT_STACK_DEPTH, r->run.count + 1, r->lines.reader.offset))
        PC_VEC_PUSH(&r->arena, &r->run, frame);
}

/** Nothing marks a `kstack`, but its root is one of the few ways into the kernel. */
static bool is_root_of_kernel_stack(const struct pc_profile *profile, const struct pc_frame *frame) {
    static const char *const ways_in[] = {"entry_SYSCALL",
                                          "entry_SYSENTER",
                                          "asm_exc_",
                                          "asm_sysvec_",
                                          "asm_common_interrupt",
                                          "el0t_",
                                          "el0_",
                                          "ret_from_fork",
                                          "ret_from_exception",
                                          "secondary_startup_64",
                                          "common_startup_64",
                                          "__secondary_switched",
                                          "__primary_switched",
                                          "system_call",
                                          "0xffff"};
    struct pc_bytes name = pc_profile_text(profile, profile->functions.at[frame->function].name);
    for (size_t i = 0; i < PC_COUNT(ways_in); i++)
        if (pc_bytes_starts(name, ways_in[i]))
            return true;
    return frame->address >= KERNEL_ADDRESSES;
}

/** A key may have `kstack` and `ustack` in either order. The kernel's frames go nearer the leaf. */
static void end_run(struct reader *r) {
    if (r->run.count == 0)
        return;
    bool in_kernel = is_root_of_kernel_stack(r->profile, &r->run.at[r->run.count - 1]);
    pc_u32_vec *frames = in_kernel ? &r->kernel : &r->user;
    for (size_t i = 0; i < r->run.count; i++) {
        r->run.at[i].flags = in_kernel ? PC_FRAME_KERNEL : 0;
        PC_VEC_PUSH(&r->arena, frames, pc_profile_frame(r->profile, &r->run.at[i]));
    }
    r->run.count = 0;
}

/** The other keys, such as `comm`, become frames at the root, as in stackcollapse-bpftrace.pl. */
static void add_keys(struct reader *r, struct pc_bytes keys) {
    while (keys.size > 0) {
        struct pc_bytes key = pc_text_trim(pc_text_split(&keys, ','));
        if (key.size > 0) {
            struct pc_frame frame = frame_named(r, key);
            PC_VEC_PUSH(&r->arena, &r->keys, pc_profile_frame(r->profile, &frame));
        }
    }
}

static void end_entry(struct reader *r, struct pc_bytes value) {
    struct entry entry = {.line_number = r->lines.reader.number, .map = r->map};
    bool too_large;
    r->open = false;
    if (!pc_bpftrace_parse_value(value, &entry.value, &too_large)) {
        if (r->lines.reader.has_end)
            pc_lines_skip(&r->lines);
        else
            pc_lines_damage(&r->lines, "the last entry is cut short");
        return;
    }
    if (too_large)
        pc_fail_at(r->arena.ctx, PC_E_UNSUPPORTED, r->lines.reader.offset, "a value does not fit in 63 bits");
    if (r->kernel.count + r->user.count > 0)
        pc_map_put(&r->arena, &r->maps_with_stacks, r->map, 0, 1);
    pc_u32_vec *frames = &r->kernel;
    for (size_t i = 0; i < r->user.count; i++)
        PC_VEC_PUSH(&r->arena, frames, r->user.at[i]);
    for (size_t i = r->keys.count; i-- > 0;)
        PC_VEC_PUSH(&r->arena, frames, r->keys.at[i]);
    if (pc_ok(r->arena.ctx))
        entry.stack = pc_feed_stack(r->feed, frames->at, frames->count);
    PC_VEC_PUSH(&r->arena, &r->entries, entry);
}

static void begin_entry(struct reader *r, struct pc_bytes map) {
    if (r->open)
        pc_lines_damage(&r->lines, "an entry has no end");
    r->open = true;
    r->after_hole = false;
    r->map = pc_profile_string(r->profile, map.size ? map : pc_bytes_str("samples"));
    r->run.count = r->kernel.count = r->user.count = r->keys.count = 0;
}

static void read_line(struct reader *r, struct pc_bytes line) {
    struct pc_bpftrace_keys keys;
    if (pc_bpftrace_parse_keys(line, &keys) && (r->open || keys.begins_entry)) {
        if (keys.begins_entry)
            begin_entry(r, keys.map);
        end_run(r);
        add_keys(r, keys.keys);
        if (keys.ends_entry)
            end_entry(r, keys.value);
    } else if (r->open) {
        add_frame(r, line);
    } else if (!r->lines.reader.has_end && line.data[0] == '@' && !pc_text_contains(line, ":")) {
        pc_lines_damage(&r->lines, "the last entry is cut short");
    } else if (!r->after_hole && !pc_bpftrace_is_banner(line) && !pc_line_is_comment(line)) {
        pc_lines_skip(&r->lines);
    }
}

/** Returns whether there was any sample. */
static bool feed_entries(struct reader *r) {
    struct pc_sample sample = {.count = 1, .cpu = PC_NO_ID};
    sample.thread = pc_feed_thread(r->feed, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID});
    const uint32_t unit = pc_profile_string(r->profile, pc_bytes_str("count"));
    for (size_t i = 0; i < r->entries.count && pc_ok(r->arena.ctx); i++) {
        const struct entry *entry = &r->entries.at[i];
        if (!pc_map_get(&r->maps_with_stacks, entry->map, 0)) {
            pc_lines_skip_earlier(&r->lines, entry->line_number);
            continue;
        }
        sample.event =
            pc_profile_event(r->profile, &(struct pc_event_type){.name = entry->map, .unit = unit});
        sample.stack = entry->stack;
        sample.period = entry->value;
        if (sample.period != 0)
            pc_feed_sample(r->feed, &sample, NULL);
    }
    return r->maps_with_stacks.count > 0;
}

void pc_bpftrace_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}};
    pc_lines_init(&r.lines, feed->job, source);
    pc_text_functions_init(&r.functions, feed->job, &r.arena);
    for (struct pc_bytes line; pc_line_reader_next(&r.lines.reader, &line);) {
        if (pc_lines_is_hole(&r.lines, line)) {
            r.open = false;
            r.after_hole = true;
        } else if (line.size > 0) {
            read_line(&r, line);
        }
    }
    if (r.open && !source->wrapper_damage && pc_ok(r.arena.ctx))
        pc_lines_damage(&r.lines, "the last entry is cut short");
    bool any_sample = feed_entries(&r);
    pc_lines_finish(&r.lines, any_sample,
                    "a map needs a stack in its key and a number as its value, as in `@[ustack] = count()`");
    pc_arena_release(&r.arena);
}
