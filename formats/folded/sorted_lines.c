#include "formats/folded/sorted_lines.h"

#include "formats/text/lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENDING_BYTES = sizeof " 18446744073709551615" };

void pc_sorted_lines_init(struct pc_sorted_lines *lines, const struct pc_profile *profile,
                          struct pc_arena *arena, pc_call_tree_expander *expand) {
    *lines = (struct pc_sorted_lines){.arena = arena};
    pc_call_tree_init(&lines->tree, profile, arena, expand);
}

void pc_sorted_lines_add(struct pc_sorted_lines *lines, uint32_t node, uint64_t count) {
    if (!PC_VEC_COVER(lines->arena, &lines->counts, node))
        return;
    uint64_t *sum = &lines->counts.at[node];
    *sum += count + !*sum;
    if (*sum - 1 > INT64_MAX)
        pc_fail(lines->arena->ctx, PC_E_UNSUPPORTED, "the count of a folded stack does not fit in 63 bits");
}

/** A node that is yet to be written, as "name;" or "name count". */
struct piece {
    struct pc_bytes name;
    uint64_t count;
    size_t column; // Where it starts in its line.
    uint32_t node;
    bool ends_line;
};

/** The byte of a piece's text at `at`, or -1 past its end. */
static int byte_at(const struct piece *piece, size_t at) {
    if (at < piece->name.size)
        return piece->name.data[at];
    at -= piece->name.size;
    if (at == 0)
        return piece->ends_line ? ' ' : ';';
    char ending[ENDING_BYTES];
    size_t size = (size_t)snprintf(ending, sizeof ending, " %" PRIu64, piece->count);
    return piece->ends_line && at < size ? ending[at] : -1;
}

static int compare_descending(const void *left, const void *right) {
    const struct piece *a = left;
    const struct piece *b = right;
    size_t at = PC_MIN(a->name.size, b->name.size);
    int order = memcmp(b->name.data, a->name.data, at);
    for (int byte = 0; order == 0 && byte >= 0; at++) {
        byte = byte_at(a, at);
        order = byte_at(b, at) - byte;
    }
    return order;
}

typedef PC_VEC(struct piece) piece_vec;

/** The call tree knows only each node's parent. These make lists of its children. */
struct links {
    uint32_t first_child, next_sibling;
};

static struct links *link_children(struct pc_sorted_lines *lines) {
    struct links *links = pc_arena_array(lines->arena, lines->tree.nodes.count + 1, sizeof *links);
    for (uint32_t node = 1; links && node < lines->tree.nodes.count; node++) {
        struct links *parent = &links[lines->tree.nodes.at[node].parent];
        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    return links;
}

static struct pc_bytes name_of(struct pc_sorted_lines *lines, uint32_t node) {
    struct pc_bytes name = pc_strings_get(&lines->names, lines->tree.nodes.at[node].key);
    if (lines->tree.nodes.at[node].parent || !pc_line_is_comment(name))
        return name;
    return pc_bytes_str(
        pc_arena_printf(lines->arena, "_%.*s", (int)name.size - 1, (const char *)name.data + 1));
}

static void push_children(struct pc_sorted_lines *lines, const struct links *links, uint32_t parent,
                          size_t column, piece_vec *pending) {
    size_t start = pending->count;
    for (uint32_t node = links[parent].first_child; node; node = links[node].next_sibling) {
        struct piece piece = {.name = name_of(lines, node), .column = column, .node = node};
        if (links[node].first_child)
            PC_VEC_PUSH(lines->arena, pending, piece);
        piece.ends_line = node < lines->counts.count && lines->counts.at[node];
        if (piece.ends_line) {
            piece.count = lines->counts.at[node] - 1;
            PC_VEC_PUSH(lines->arena, pending, piece);
        }
    }
    if (pending->count > start + 1)
        qsort(pending->at + start, pending->count - start, sizeof *pending->at, compare_descending);
}

void pc_sorted_lines_write(struct pc_sorted_lines *lines, struct pc_sink *sink) {
    const struct links *links = link_children(lines);
    if (!links)
        return;
    piece_vec pending = {0}; // A stack: the next to write is the last.
    struct pc_buffer line = {.arena = lines->arena};
    push_children(lines, links, 0, 0, &pending);
    while (pending.count > 0 && pc_sink_step(sink)) {
        struct piece piece = pending.at[--pending.count];
        line.size = piece.column;
        pc_buffer_bytes(&line, piece.name);
        pc_buffer_char(&line, piece.ends_line ? ' ' : ';');
        if (!line.data)
            return;
        if (piece.ends_line) {
            pc_buffer_bytes(&sink->out, pc_buffer_view(&line));
            pc_buffer_uint(&sink->out, piece.count);
            pc_buffer_char(&sink->out, '\n');
        } else {
            push_children(lines, links, piece.node, line.size, &pending);
        }
    }
}
