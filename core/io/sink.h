// Where a writer's bytes go.
//
// A writer appends to `out` and calls pc_sink_step() between items. Behind that, the sink gzips, spools what
// has to be patched later on its way to a pipe, and stages a file (staging.h), so that nothing takes the
// output's name before pc_sink_commit(). Errors fail the context.
#pragma once

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "core/io/sink_output.h"

enum { PC_SINK_CHUNK_BYTES = 256 << 10 };

struct pc_sink {
    struct pc_arena arena;
    struct pc_context *ctx;
    struct pc_buffer out;
    uint64_t flushed_bytes; // Before `out`, and before any gzip.
    const char *name;
    const char *path;             // Of a regular file, which can have a side folder; else NULL.
    bool is_stream;               // A pipe, device, descriptor or callback.
    bool takes_side_files;        // It has a `path`, or a callback for them.
    struct pc_strings side_files; // The names that the callback was given.
    struct pc_data_table *table;  // If set, a table's rows go there in place of CSV.
    struct pc_sink_state *state;
};

/** NULL if the context failed. */
struct pc_sink *pc_sink_open(struct pc_context *ctx, struct pc_output *output);
/** Discards whatever was not committed. */
void pc_sink_close(struct pc_sink *sink);

/** Compresses everything as one gzip member. Before the first flush; a second call does nothing. */
void pc_sink_use_gzip(struct pc_sink *sink);
/** Makes pc_sink_patch() work, by spooling if need be. Before the first flush. */
void pc_sink_allow_patching(struct pc_sink *sink);

/** Hands on and empties `out`. Returns pc_poll(). */
bool pc_sink_flush(struct pc_sink *sink);

/** False once the job has failed, so that the writer can stop. */
static inline bool pc_sink_step(struct pc_sink *sink) {
    return sink->out.size < PC_SINK_CHUNK_BYTES ? pc_ok(sink->ctx) : pc_sink_flush(sink);
}

/** A stretch of the output whose parts can be encoded in any order. Each should come to about
 * PC_SINK_CHUNK_BYTES. */
struct pc_sink_parts {
    size_t count;
    /** Appends a part. It is called on any thread, and may use the arena of `out`. */
    void (*encode)(void *user, size_t index, struct pc_buffer *out);
    void *user;
};

/** Encodes and compresses the parts side by side, and writes them in their order. Returns pc_ok(). */
bool pc_sink_write_parts(struct pc_sink *sink, struct pc_sink_parts parts);

static inline uint64_t pc_sink_offset(const struct pc_sink *sink) {
    return sink->flushed_bytes + sink->out.size;
}

/** Overwrites bytes that were already appended. */
void pc_sink_patch(struct pc_sink *sink, uint64_t offset, struct pc_bytes data);

/** Starts the folder `path` + `suffix`, which is committed with the file. Needs `takes_side_files`. Of an
 * earlier folder that we made, the files that we wrote are replaced. Any other folder is left alone, and the
 * context fails. */
bool pc_sink_begin_folder(struct pc_sink *sink, const char *suffix);
/** Starts the folder only if one of ours is there, so that it does not outlive the file it belonged to. */
void pc_sink_renew_folder(struct pc_sink *sink, const char *suffix);
/** Adds a file, whose untrusted `name` cannot lead out of the folder. False without a failure if the
 *  name cannot be had: it is taken, too long, or leads through another file. */
bool pc_sink_add_file(struct pc_sink *sink, struct pc_bytes name, struct pc_bytes content);

/** If we made a folder `beside` + `suffix`, the output gets a copy. False if there is no place for one. */
bool pc_sink_copy_folder(struct pc_sink *sink, const char *beside, const char *suffix);

/** Ends the output. A file takes its name, unless the output is deferred. */
bool pc_sink_commit(struct pc_sink *sink);
