#include "journal.h"

#include "core/io/lines.h"
#include "tools/perfconv/files.h"

#include <errno.h>

static bool cannot_write(struct pc_cli_journal *journal) {
    return pc_fail(&journal->memory.ctx, PC_E_IO, "cannot write %s: %s", journal->path, PC_ERRNO_TEXT(errno));
}

static void note_output(struct pc_cli_journal *journal, const struct pc_cli_journal_line *line) {
    pc_map_put(&journal->memory.arena, &journal->outputs, line->output_modified_ns,
               (uint32_t)line->output_size, 1);
}

static void load(struct pc_cli_journal *journal) {
    struct pc_context *ctx = &journal->memory.ctx;
    struct pc_arena *arena = &journal->memory.arena;
    const struct pc_input input = {.kind = PC_INPUT_FD, .fd = journal->fd, .name = journal->path};
    struct pc_line_reader reader = {.source = pc_source_open(ctx, &input), .newline = '\n', .has_end = true};
    for (struct pc_bytes text; reader.source && pc_line_reader_next(&reader, &text);) {
        struct pc_cli_journal_line line;
        if (!pc_cli_journal_line_parse(text, &line))
            continue;
        note_output(journal, &line);
        const struct pc_range place = {.first = (int64_t)reader.offset,
                                       .last = (int64_t)(reader.offset + text.size - 1)};
        if (line.has_stamp && PC_VEC_PUSH(arena, &journal->places, place))
            pc_map_put(arena, &journal->by_stamp, line.stamp.low, (uint32_t)line.stamp.high,
                       (uint32_t)journal->places.count);
    }
    pc_source_close(reader.source);
    // A killed run may have left part of a line, to which the next must not be joined.
    if (pc_ok(ctx) && !reader.has_end && !pc_file_write(ctx, journal->fd, PC_NO_OFFSET, pc_bytes_str("\n")))
        cannot_write(journal);
}

bool pc_cli_journal_open(struct pc_cli_journal *journal, const char *folder) {
    *journal = (struct pc_cli_journal){.fd = -1};
    pc_cli_scratch_init(&journal->memory);
    struct pc_context *ctx = &journal->memory.ctx;
    journal->path = pc_arena_printf(&journal->memory.arena, "%s/.perfconv-batch", folder);
    if (!pc_ok(ctx) || !pc_cli_make_parents(journal->path) ||
        (journal->fd = pc_os_open_log(journal->path, 0666)) < 0)
        return cannot_write(journal);
    if (!pc_os_try_lock(journal->fd))
        return pc_fail(ctx, PC_E_IO, "another batch is writing to %s; wait for it, or name another folder",
                       folder);
    load(journal);
    return pc_ok(ctx);
}

void pc_cli_journal_close(struct pc_cli_journal *journal) {
    if (journal->fd >= 0)
        pc_os_close(journal->fd);
    pc_cli_scratch_deinit(&journal->memory);
}

bool pc_cli_journal_find(const struct pc_cli_journal *journal, struct pc_cli_stamp stamp,
                         struct pc_arena *arena, struct pc_cli_journal_line *out) {
    uint32_t id = pc_map_get(&journal->by_stamp, stamp.low, (uint32_t)stamp.high);
    if (!id)
        return false;
    const struct pc_range place = journal->places.at[id - 1];
    size_t size = (size_t)(place.last - place.first + 1);
    void *text = pc_arena_array(arena, size, 1);
    return text && pc_file_read_at(journal->fd, (uint64_t)place.first, text, size) &&
           pc_cli_journal_line_parse(pc_bytes_of(text, size), out) && out->has_stamp &&
           out->stamp.low == stamp.low && out->stamp.high == stamp.high;
}

bool pc_cli_journal_add(struct pc_cli_journal *journal, const struct pc_cli_journal_line *line,
                        const struct pc_permissions *permissions) {
    struct pc_context *ctx = &journal->memory.ctx;
    struct pc_buffer *text = &journal->memory.text;
    struct pc_os_status status;
    struct pc_permissions narrowed = *permissions;
    if (narrowed.readers != PC_READERS_ANYONE && pc_os_open_status(journal->fd, &status)) {
        pc_permissions_narrow(&narrowed, &status,
                              NULL); // It is not handed from one input's group to another's.
        pc_permissions_apply(&narrowed, journal->fd);
    }
    text->size = 0;
    pc_cli_journal_line_write(line, text);
    note_output(journal, line);
    return pc_ok(ctx) &&
           (pc_file_write(ctx, journal->fd, PC_NO_OFFSET, pc_buffer_view(text)) || cannot_write(journal));
}

bool pc_cli_journal_has_output(const struct pc_cli_journal *journal, const struct pc_os_status *file) {
    return file->kind == PC_OS_REGULAR &&
           pc_map_get(&journal->outputs, file->modified_ns, (uint32_t)file->size);
}
