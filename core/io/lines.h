// The one line reader, for profiles in text and for every text file that a user gives us.
//
// It takes the text as people save it. Compression and a byte order mark are layers of the source
// (container.h). Lines may end in LF, CRLF or CR, and the last one need not end at all.
#pragma once

#include "core/io/source.h"

struct pc_line_reader {
    struct pc_source *source;
    uint8_t newline;
    /* Of the line that was handed out last. */
    uint64_t number; // From 1.
    uint64_t offset; // In the source.
    bool has_end;    // Else the text stops in it.
};

/** Over a source that stays the caller's. */
void pc_line_reader_init(struct pc_line_reader *reader, struct pc_source *source);

/** Over a file, pipe or memory that is not the job's input, such as a file that an option names. False if the
 *  context failed. A path that a recording chose could be a device: open that with pc_file_open() first. */
bool pc_line_reader_open(struct pc_line_reader *reader, struct pc_context *ctx, const struct pc_input *input);
/** Ends what pc_line_reader_open() began, also if that failed. Fails the context if the text was damaged. */
void pc_line_reader_close(struct pc_line_reader *reader);

/** Gives a line without its end, and without the blanks before that. It is valid until the next call. False
 * at the end, or if the context failed. A last line that a damaged layer cut short is left out. */
bool pc_line_reader_next(struct pc_line_reader *reader, struct pc_bytes *out);

/** A line that has been read, but not yet handed out. */
struct pc_line_ahead {
    struct pc_bytes text; // As pc_line_reader_next() would give it.
    size_t stored_bytes;
};

/** Looks at up to `most` of the next lines, as far as they are at hand, and returns their number. They are
 * valid until pc_line_reader_next() is called. */
size_t pc_line_reader_look_ahead(const struct pc_line_reader *reader, struct pc_line_ahead *out, size_t most);

/** Hands out the next line, which the caller has looked at. */
static inline void pc_line_reader_take(struct pc_line_reader *reader, struct pc_line_ahead line) {
    reader->number++;
    reader->offset = reader->source->offset;
    reader->has_end = true;
    pc_source_advance(reader->source, line.stored_bytes);
}

/* ---- For text that is in memory and has no layers, as a probe gets it ---- */

/** The byte that ends its lines. */
uint8_t pc_newline_of(struct pc_bytes text);
/** Takes the first line off `text`, and returns it as pc_line_reader_next() would. */
struct pc_bytes pc_split_line(struct pc_bytes *text, uint8_t newline);
