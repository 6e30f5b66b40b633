#include "core/transform/call_graph.h"

#include "core/base/text.h"
#include "core/model/command_line.h"

/** Whether `word` is -g, alone or among other switches as in -ag. */
static bool has_switch_g(struct pc_bytes word) {
    return pc_bytes_starts(word, "-") && !pc_bytes_starts(word, "--") && pc_text_contains(word, "g");
}

/** hiperf's -g groups events. */
static enum pc_call_graph meaning_of_g(struct pc_bytes recorder) {
    return pc_bytes_is(recorder, "simpleperf") ? PC_CALL_GRAPH_DWARF
           : pc_bytes_is(recorder, "hiperf")   ? PC_CALL_GRAPH_NONE
                                               : PC_CALL_GRAPH_FRAME_POINTERS;
}

const char *pc_original_recorder(const struct pc_metadata *metadata) {
    const char *of_command = pc_recorder_of_command(pc_bytes_str(metadata->text[PC_META_COMMAND]));
    return of_command ? of_command : metadata->text[PC_META_RECORDER];
}

enum pc_call_graph pc_call_graph_of(const struct pc_metadata *metadata, uint64_t *dump_bytes_out) {
    struct pc_bytes words = pc_command_without_arguments(pc_bytes_str(metadata->text[PC_META_COMMAND]));
    enum pc_call_graph method = words.size ? PC_CALL_GRAPH_NONE : PC_CALL_GRAPH_UNKNOWN;
    *dump_bytes_out = 0;
    while (words.size) {
        struct pc_bytes word = pc_text_split(&words, ' ');
        if (has_switch_g(word) && method == PC_CALL_GRAPH_NONE)
            method = meaning_of_g(pc_bytes_str(pc_original_recorder(metadata)));
        const size_t setting = pc_text_find(word, "call-graph=");
        struct pc_bytes value =
            setting == SIZE_MAX ? word : pc_bytes_after(word, setting + strlen("call-graph="));
        value = pc_text_split(&value, '/'); // Within an event, as in cycles/call-graph=dwarf/.
        const struct pc_bytes name = pc_text_split(&value, ',');
        if (pc_bytes_is(name, "fp")) {
            method = PC_CALL_GRAPH_FRAME_POINTERS;
        } else if (pc_bytes_is(name, "lbr")) {
            method = PC_CALL_GRAPH_LBR;
        } else if (pc_bytes_is(name, "dwarf")) {
            method = PC_CALL_GRAPH_DWARF;
            if (!pc_text_number(value, 10, dump_bytes_out))
                *dump_bytes_out = 0;
        }
    }
    return method;
}
