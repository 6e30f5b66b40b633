#include "formats/pprof_text/frames.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

#include <inttypes.h>

void pc_text_frames_init(struct pc_text_frames *frames, struct pc_feed *feed, struct pc_arena *arena) {
    *frames = (struct pc_text_frames){.feed = feed, .arena = arena};
    pc_text_functions_init(&frames->functions, feed->job, arena);
}

bool pc_text_frames_add_symbol(struct pc_text_frames *frames, struct pc_bytes comment) {
    struct pc_bytes rest = pc_bytes_after(comment, strlen("#"));
    uint64_t address, line;
    if (!pc_parse_address(pc_take_word(&rest), &address))
        return false;
    if (rest.size == 0) // Go has no name for it.
        return true;
    size_t offset_at = pc_text_find(rest, "+0x");
    struct pc_bytes name = pc_text_trim(pc_bytes_first(rest, offset_at));
    rest = pc_bytes_after(rest, offset_at);
    pc_take_word(&rest);
    size_t colon = pc_find_last(rest, ":");
    if (colon == SIZE_MAX || !pc_text_number(pc_bytes_after(rest, colon + 1), 10, &line) || line > INT32_MAX)
        return false;
    if (pc_map_get(&frames->symbol_by_address, address, 0))
        return true;
    struct pc_text_symbol symbol = {.line = (uint32_t)line};
    symbol.function =
        pc_text_function_in(&frames->functions, pc_profile_string(frames->feed->job->profile, name),
                            pc_text_trim(pc_bytes_first(rest, colon)));
    if (PC_VEC_PUSH(frames->arena, &frames->symbols, symbol))
        pc_map_put(frames->arena, &frames->symbol_by_address, address, 0, (uint32_t)frames->symbols.count);
    return true;
}

struct pc_bytes pc_text_frames_comment_name(const struct pc_text_frames *frames, uint64_t address) {
    const struct pc_profile *profile = frames->feed->job->profile;
    uint32_t symbol = pc_map_get(&frames->symbol_by_address, address, 0);
    return pc_profile_text(profile,
                           symbol ? profile->functions.at[frames->symbols.at[symbol - 1].function].name : 0);
}

static bool parse_hex(struct pc_bytes text, uint64_t *out) {
    return pc_parse_address(text, out) || pc_text_number(text, 16, out);
}

static bool is_permissions(struct pc_bytes word) {
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] == 0 || !strchr("-rwxps", word.data[i]))
            return false;
    return word.size == strlen("r-xp");
}

bool pc_text_frames_add_mapping(struct pc_text_frames *frames, struct pc_bytes line) {
    struct pc_profile *profile = frames->feed->job->profile;
    struct pc_bytes range = pc_take_word(&line);
    range.size -= pc_bytes_ends(range, ":");
    struct pc_mapping mapping = {0};
    if (!parse_hex(pc_text_split(&range, '-'), &mapping.start) || !parse_hex(range, &mapping.end) ||
        mapping.end <= mapping.start)
        return false;
    struct pc_module module = {0};
    struct pc_bytes word = pc_take_word(&line);
    if (is_permissions(word)) {
        if (!pc_text_contains(word, "x"))
            return true;
        if (!parse_hex(pc_take_word(&line), &mapping.pgoff))
            return false;
        pc_take_word(&line); // The device.
        pc_take_word(&line); // The inode.
        module.path = pc_profile_string(profile, pc_text_trim(line));
    } else { // The path, and perhaps "(@OFFSET)" and a build id.
        module.path = pc_profile_string(profile, word);
        word = pc_take_word(&line);
        if (pc_bytes_starts(word, "(@") && pc_bytes_ends(word, ")")) {
            if (!parse_hex(pc_bytes_after(pc_bytes_first(word, word.size - 1), strlen("(@")), &mapping.pgoff))
                return false;
            word = pc_take_word(&line);
        }
        module.build_id = pc_profile_string(profile, word);
    }
    module.kind = pc_module_kind_of_path(pc_profile_text(profile, module.path));
    mapping.module = pc_profile_module(profile, module);
    PC_VEC_PUSH(frames->arena, &frames->mappings,
                (struct pc_keyed){.key = mapping.start, .value = pc_profile_mapping(profile, mapping)});
    return true;
}

static uint32_t mapping_at(struct pc_text_frames *frames, uint64_t address) {
    if (!frames->mappings_are_sorted)
        pc_sort_keyed(frames->arena, frames->mappings.at, frames->mappings.count);
    frames->mappings_are_sorted = true;
    size_t low = 0;
    for (size_t high = frames->mappings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (frames->mappings.at[middle].key <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t id = low ? (uint32_t)frames->mappings.at[low - 1].value : 0;
    return address < frames->feed->job->profile->mappings.at[id].end ? id : 0;
}

uint32_t pc_text_frame_at(struct pc_text_frames *frames, uint64_t address) {
    uint32_t id = pc_map_get(&frames->frame_by_address, address, 0);
    if (id)
        return id;
    struct pc_feed *feed = frames->feed;
    struct pc_job *job = feed->job;
    struct pc_frame frame = {.address = address, .mapping = mapping_at(frames, address)};
    uint32_t symbol = pc_map_get(&frames->symbol_by_address, address, 0);
    if (symbol) {
        frame.function = frames->symbols.at[symbol - 1].function;
        frame.line = frames->symbols.at[symbol - 1].line;
    } else if (frame.mapping && feed->name_frame) {
        feed->name_frame(feed->name_frame_user, &frame);
    } else if (job->plan.viewer_defaults && !job->plan.keeps_pprof_fields) {
        // Without even a module, a viewer would show all such frames as one "[unknown]".
        const char *name = pc_arena_printf(frames->arena, "0x%" PRIx64, address);
        frame.function =
            pc_text_function(&frames->functions, pc_profile_own_string(job->profile, pc_bytes_str(name)));
    }
    id = pc_profile_frame(job->profile, &frame);
    pc_map_put(frames->arena, &frames->frame_by_address, address, 0, id);
    return id;
}
