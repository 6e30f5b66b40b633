// What kallsyms and perf maps have in common: lines of hex numbers and a name, set apart by blanks.
#pragma once

#include "core/base/text.h"
#include "core/io/lines.h"

/** Takes the next word off the front of `line`, and the blanks around it. */
static inline struct pc_bytes pc_list_take_word(struct pc_bytes *line) {
    struct pc_bytes rest = pc_text_trim(*line);
    size_t size = 0;
    while (size < rest.size && rest.data[size] != ' ' && rest.data[size] != '\t')
        size++;
    *line = pc_text_trim(pc_bytes_after(rest, size));
    return pc_bytes_first(rest, size);
}

/** Likewise for a hex number, with or without "0x". */
static inline bool pc_list_take_hex(struct pc_bytes *line, uint64_t *out) {
    struct pc_bytes word = pc_list_take_word(line);
    return pc_text_number(pc_bytes_after(word, pc_bytes_starts(word, "0x") ? 2 : 0), 16, out);
}

/** How many lines of a file were not blank, and how many of those were understood. */
struct pc_list_counts {
    uint64_t lines, understood;
};
