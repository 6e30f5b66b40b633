// Tells the text of `perf script` from other text: most lines have to be headers of samples, or their frames.
#include "formats/perf_script/perf_script.h"

#include "core/base/text.h"
#include "formats/perf_script/syntax.h"
#include "formats/text/probe.h"

/** ftrace's lines have a time and an event too, but join the thread's name and id: "bash-812 [002] d..2". */
static bool is_from_ftrace(const struct pc_script_header *header) {
    struct pc_bytes thread = pc_text_trim(pc_bytes_first(header->comm, pc_find_last(header->comm, " [")));
    size_t dash = pc_find_last(thread, "-");
    uint64_t tid;
    return header->tid == PC_NO_ID && dash != SIZE_MAX && header->rest.size > 0 &&
           pc_text_number(pc_bytes_after(thread, dash + 1), 10, &tid);
}

/** Whether a header shows by itself that it is one. Lines of logs parse as headers too: "worker 3 error: no
 *  route", or "1700000000.250000: started". So does the folded stack "main;at line 3 of: x 7". */
static bool is_proven(struct pc_script_header header) {
    struct pc_script_frame frame;
    if (header.is_side_band || pc_script_take_frame(&header.rest, &frame))
        return true;
    if (!header.has_time)
        return header.rest.size == 0 || pc_text_contains(header.event, ":");
    return header.tid != PC_NO_ID || header.has_period || header.rest.size == 0 ||
           pc_text_contains(header.event, ":");
}

/** "add" and "def" are hexadecimal numbers too, but hardly addresses. */
static bool begins_with_word(struct pc_bytes line) {
    struct pc_bytes word = pc_take_word(&line);
    for (size_t i = 0; i < word.size; i++)
        if (pc_is_digit(word.data[i]))
            return false;
    return word.size < strlen("ffffffff") && !pc_bytes_ends(line, ")");
}

enum pc_match pc_perf_script_probe(struct pc_bytes head) {
    size_t headers = 0;
    size_t frames = 0;
    size_t details = 0; // Lines that fit, but prove nothing.
    bool awaits_proof = false, in_chain = false;
    struct pc_probe_lines lines;
    pc_probe_lines_init(&lines, head);
    for (struct pc_bytes line; pc_probe_lines_next(&lines, &line);) {
        struct pc_script_header header;
        struct pc_script_frame frame;
        struct pc_script_source source;
        if (pc_script_is_ignored(line)) {
            // Of the lines with two tabs, only a tracepoint's fields fit, and not a program's statements.
            details += pc_bytes_starts(line, "\t\t") ? in_chain && pc_text_contains(line, " : ") : 1;
        } else if (pc_script_parse_header(line, &header)) {
            in_chain = !is_from_ftrace(&header) && is_proven(header);
            awaits_proof = !in_chain;
            headers += in_chain;
        } else if (pc_script_parse_frame(line, &frame) && !begins_with_word(line)) {
            headers += awaits_proof;
            frames += headers > 0 || pc_is_blank(line.data[0]);
            awaits_proof = false;
            in_chain = true;
        } else {
            in_chain = in_chain && pc_script_parse_source(line, &source);
            details += in_chain;
            awaits_proof = false;
        }
    }
    struct pc_script_header first; // It can be longer than all that a probe sees.
    if (lines.count == 0 && !lines.is_binary && !lines.is_whole && pc_script_parse_header(head, &first) &&
        first.has_time)
        return PC_MATCH_POSSIBLE;
    if (!pc_probe_lines_mostly(&lines, headers + frames + details))
        return PC_MATCH_NO;
    // Frames alone cannot be read, but the reader can say what is missing.
    return headers > 0 || details == lines.count ? PC_MATCH_LIKELY : PC_MATCH_POSSIBLE;
}
