// An input's bytes, read through a window that moves over shared blocks.
//
// A reader peeks at as many bytes as it needs, parses them where they lie, and advances:
//
//     struct pc_bytes head = pc_source_peek(source, 8);
//     if (head.size >= 8)
//         pc_source_advance(source, 8);
//
// The bytes may come from a file, a pipe, memory or a callback. They may also come from another source: as a
// slice of it, or through a layer that unpacks it (core/io/container.h). A reader cannot tell, and its
// offsets count the bytes that it sees. A read error fails the context, and looks like the end.
#pragma once

#include "core/io/shared_blocks.h"
#include "core/os/file.h"

enum pc_input_kind { PC_INPUT_PATH, PC_INPUT_FD, PC_INPUT_MEMORY, PC_INPUT_CALLBACK, PC_INPUT_SEEKABLE };

struct pc_input {
    enum pc_input_kind kind;
    const char *name; // The path, for PC_INPUT_PATH.
    int fd;
    struct pc_bytes memory;
    ptrdiff_t (*read)(void *user, void *data, size_t size);
    bool (*read_at)(void *user, uint64_t offset, void *data, size_t size);
    uint64_t size; // For `read_at`.
    void *user;
    bool was_path;        // The bytes are those of the file `name`, so what lies beside that belongs to them.
    bool stays_in_folder; // The files of a directory recording may not be links that lead out of it.
    /** If set, the fields above are an archive's, and the input is just this one of its profiles. */
    struct pc_archive *archive;
    size_t profile;
};

/** How far an input has been read, before any unpacking. Another thread may look at it. */
struct pc_source_progress {
    _Atomic uint64_t bytes_read, bytes_total;
};

/** Bytes that were read ahead of the window. Their block has room before them for what is left of that. */
struct pc_source_piece {
    struct pc_shared_block *block;
    uint64_t offset;
    struct pc_bytes bytes;
};

struct pc_source {
    struct pc_arena arena;
    struct pc_context *ctx;
    const char *name;
    const char *path;       // NULL unless it was opened by path. A directory's own, not its `data`.
    bool in_directory;      // This is the file `data` of the directory `path`.
    struct pc_bytes window; // What has been read ahead.
    uint64_t offset;        // Of the window's first byte.
    bool seekable;
    uint64_t size; // If seekable.

    struct pc_block_store blocks;
    struct pc_shared_block *block; // That the window lies in. Whoever retains it keeps those bytes valid.

    /* For reading in turns; see read_ahead.h. */
    bool reads_in_turns;
    bool may_read;                         // In this turn, once.
    bool is_paused;                        // The reader has stopped only because its turn is over.
    PC_VEC(struct pc_source_piece) pieces; // That were read ahead, in their order.

    /* What the layers around the bytes tell. */
    bool wrapped;               // It was compressed as a whole.
    bool is_text;               // It began with a byte order mark.
    const char *wrapper_damage; // Why a layer ended early, once that point was reached; or NULL.
    bool unverified;            // That damage may have changed bytes before it too.

    struct pc_source_state *state;
};

/** The bytes as they are stored; most callers want pc_source_open_unwrapped(). NULL if the context failed. */
struct pc_source *pc_source_open(struct pc_context *ctx, const struct pc_input *input);
/** Another file of a directory; NULL, without failing, if there is none. */
struct pc_source *pc_source_open_sibling(struct pc_source *source, const char *name);
/** The next `size` bytes of `outer`, or as many as it has, as a source of their own. `outer` and `name` are
 *  borrowed. Unless `outer` is seekable, nothing else may read it until the slice is closed, and its offset
 * is then within the slice. */
struct pc_source *pc_source_open_slice(struct pc_source *outer, uint64_t size, const char *name);
/** All of a seekable source once more, to be read apart from it. `source` is borrowed. */
struct pc_source *pc_source_open_again(struct pc_source *source);
void pc_source_close(struct pc_source *source);

/** As pc_fail_at, for this source, which need not be the job's input. */
PC_PRINTF(4, 5)
bool pc_source_fail(const struct pc_source *source, enum pc_status status, uint64_t offset,
                    const char *format, ...);
/** From now on, all that is unpacked from this source, through any slices and layers, adds up in `*total` and
 *  has one limit. */
void pc_source_share_limit(struct pc_source *source, uint64_t *total);
/** Keeps `progress` up to date from now on. */
void pc_source_track(struct pc_source *source, struct pc_source_progress *progress);

/* ---- Reading ---- */

void pc_source_fill(struct pc_source *source, size_t wanted);

/** The bytes from the current offset on: at least `wanted`, unless the input ends first, and often
 *  more. Valid until the next peek or seek. Memory grows with what there is, not with `wanted`. */
static inline struct pc_bytes pc_source_peek(struct pc_source *source, size_t wanted) {
    if (source->window.size < wanted)
        pc_source_fill(source, wanted);
    return source->window;
}

/** Moves on over bytes that were peeked. They stay valid until the next peek. */
static inline void pc_source_advance(struct pc_source *source, size_t size) {
    source->window.data += size;
    source->window.size -= size;
    source->offset += size;
}

/** For a reader that can stop here and go on later. Returns true if it has to, in place of that peek. */
static inline bool pc_source_pause(struct pc_source *source, uint64_t wanted) {
    return source->is_paused = source->window.size < wanted && source->reads_in_turns && !source->may_read &&
                               source->pieces.count == 0 && wanted <= PC_USUAL_BLOCK_BYTES / 2;
}

/** Moves on over any number of bytes, and returns how many there were. */
uint64_t pc_source_skip(struct pc_source *source, uint64_t size);

/** Moves on to the next place where `text` stands. If there is none, it moves to the end and returns false.
 */
bool pc_source_find(struct pc_source *source, const char *text);

/** Gives a pipe or a wrapped file random access, by spooling it. Only while `offset` is 0. */
bool pc_source_make_seekable(struct pc_source *source);
/** These three need a seekable source. */
void pc_source_seek(struct pc_source *source, uint64_t offset);
/** Reads exactly that range, or returns false. The window stays as it is. */
bool pc_source_read_at(struct pc_source *source, uint64_t offset, void *data, size_t size);
/** A copy of the part of that range that exists, as a block of `arena`. The window stays as it is. */
struct pc_bytes pc_source_load(struct pc_source *source, struct pc_arena *arena, uint64_t offset,
                               uint64_t size);

/** Whether the bytes lie in a file or in memory, so that any thread can call the next function at any time.
 */
bool pc_source_is_at_hand(const struct pc_source *source);
/** Reads a range that exists. A failure is not recorded. */
bool pc_source_try_read_at(const struct pc_source *source, uint64_t offset, void *data, size_t size);
/** Frees the blocks that a reader has held, once it has come to its end. */
void pc_source_trim(struct pc_source *source);

/* ---- What it is ---- */

/** A hash of the whole content, the same on any machine, as 32 hex digits. Makes the source seekable. */
bool pc_source_digest(struct pc_source *source, char out[static 33]);
/** Of the file that the bytes come from; NULL for a pipe, memory or a callback. */
const struct pc_os_status *pc_source_file(const struct pc_source *source);

/* ---- For layers ---- */

/** Stores up to `size` of the bytes that `inner` stands for, from `offset` on. Returns 0 only at the end. */
typedef size_t pc_layer_read(void *state, struct pc_source *source, struct pc_source *inner, uint64_t offset,
                             uint8_t *to, size_t size);

/** A source that reads through a layer and owns `inner`. It comes with `state_bytes` of zeroed state for the
 *  layer. On failure it returns NULL and closes `inner`. */
struct pc_source *pc_source_open_layer(struct pc_source *inner, pc_layer_read *read, size_t state_bytes,
                                       void **state_out);
/** Ends the source at `size`, taking back what the layer has given beyond that. False if it is too late, as a
 *  reader may have used those bytes. */
bool pc_source_take_back(struct pc_source *source, uint64_t size);
