#include "core/io/source.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/links.h"
#include "core/io/spool.h"

#include <errno.h>
#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { GLANCE_BYTES = 4 << 10, LEAST_READ_BYTES = 64 << 10 };

enum backing {
    FROM_FILE,
    FROM_PIPE,
    FROM_MEMORY,
    FROM_CALLBACK,
    FROM_SEEKABLE,
    FROM_SLICE,
    FROM_LAYER,
    FROM_SPOOL
};

struct pc_source_state {
    enum backing backing;
    struct pc_input input;
    int owned_fd;             // -1 if none.
    uint64_t start;           // Where a file's descriptor stood, or where a slice begins in its outer source.
    struct pc_os_status file; // If `is_file`.
    bool is_file, ended;
    uint64_t most_bytes;     // A slice's size, or where a layer ended the source.
    struct pc_source *outer; // What a slice is part of; borrowed.
    struct pc_source *inner; // What a layer reads; owned.
    pc_layer_read *read_layer;
    void *layer;
    uint64_t *unpacked_total; // See pc_source_share_limit(); or NULL.
    struct pc_spool *spool;
    struct pc_source_progress *progress;
};

static struct pc_source *create(struct pc_context *ctx, enum backing backing, const char *name) {
    struct pc_source *source = pc_arena_create(ctx, sizeof *source);
    struct pc_source_state *state = source ? PC_NEW(&source->arena, struct pc_source_state) : NULL;
    if (!state) {
        pc_arena_destroy(source);
        return NULL;
    }
    *state = (struct pc_source_state){.backing = backing, .owned_fd = -1, .most_bytes = UINT64_MAX};
    pc_block_store_init(&source->blocks, ctx);
    source->ctx = ctx;
    source->name = name;
    source->window = pc_bytes_str("");
    source->state = state;
    return source;
}

void pc_source_close(struct pc_source *source) {
    while (source) {
        struct pc_source *inner = source->state->inner;
        if (source->state->owned_fd >= 0)
            pc_os_close(source->state->owned_fd);
        pc_spool_destroy(source->state->spool);
        pc_block_store_deinit(&source->blocks);
        pc_arena_destroy(source);
        source = inner;
    }
}

bool pc_source_fail(const struct pc_source *source, enum pc_status status, uint64_t offset,
                    const char *format, ...) {
    char cause[sizeof source->ctx->error];
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return offset == PC_NO_OFFSET
               ? pc_fail(source->ctx, status, "%s: %s", source->name, cause)
               : pc_fail(source->ctx, status, "%s: offset %" PRIu64 ": %s", source->name, offset, cause);
}

static void note_progress(struct pc_source *source) {
    struct pc_source_progress *progress = source->state->progress;
    if (progress && source->state->backing != FROM_LAYER) {
        atomic_store(&progress->bytes_total, source->seekable ? source->size : 0);
        atomic_store(&progress->bytes_read, source->offset + source->window.size);
    }
}

void pc_source_share_limit(struct pc_source *source, uint64_t *total) {
    source->state->unpacked_total = total;
}

void pc_source_track(struct pc_source *source, struct pc_source_progress *progress) {
    for (; source; source = source->state->inner) {
        source->state->progress = progress;
        note_progress(source);
    }
}

/* ---- Getting bytes from each backing ---- */

static size_t read_failed(struct pc_source *source, uint64_t offset) {
    pc_source_fail(source, PC_E_IO, offset, "cannot read: %s", PC_ERRNO_TEXT(errno));
    return 0;
}

static size_t read_file(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size) {
    const struct pc_source_state *state = source->state;
    if (pc_file_read_at(state->input.fd, state->start + offset, to, size))
        return size;
    const int cause = errno;
    struct pc_os_status now;
    if (pc_os_open_status(state->input.fd, &now) && now.size < state->file.size)
        pc_source_fail(source, PC_E_IO, offset,
                       "the file shrank from %" PRIu64 " to %" PRIu64 " bytes while it was being read",
                       state->file.size, now.size);
    errno = cause;
    return read_failed(source, offset);
}

static size_t read_pipe(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size) {
    int fd = source->state->input.fd;
    while (pc_file_wait(source->ctx, fd, false)) {
        ptrdiff_t got = pc_os_read(fd, to, size);
        if (got >= 0)
            return (size_t)got;
        if (errno != EINTR && errno != EAGAIN)
            return read_failed(source, offset);
    }
    return 0;
}

// A slice or a layer reads from another source, as deep as the limit on nesting allows.
// NOLINTBEGIN(misc-no-recursion)
static size_t read_some(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size);

static void inherit_damage(struct pc_source *source, const struct pc_source *from) {
    source->wrapper_damage = from->wrapper_damage ? from->wrapper_damage : source->wrapper_damage;
    source->unverified |= from->unverified;
}

static size_t read_slice(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size) {
    struct pc_source *outer = source->state->outer;
    if (source->seekable)
        return read_some(outer, source->state->start + offset, to, size);
    size = (size_t)PC_MIN(size, source->state->most_bytes - offset);
    struct pc_bytes next = pc_bytes_first(pc_source_peek(outer, size != 0), size);
    memcpy(to, next.data, next.size);
    pc_source_advance(outer, next.size);
    if (size && next.size == 0)
        inherit_damage(source, outer);
    return next.size;
}

static size_t read_layer(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size) {
    struct pc_source_state *state = source->state;
    size_t got = state->read_layer(state->layer, source, state->inner, offset, to, size);
    if (got == 0)
        inherit_damage(source, state->inner);
    if (!state->unpacked_total || !source->wrapped)
        return got;
    *state->unpacked_total += got;
    return pc_within_limit(source->ctx, PC_LIMIT_UNPACKED, *state->unpacked_total, PC_NO_OFFSET) ? got : 0;
}

/** Gets up to `size` bytes, and 0 only at the end. Unless the source is seekable, `offset` is the next. */
static size_t read_some(struct pc_source *source, uint64_t offset, uint8_t *to, size_t size) {
    struct pc_source_state *state = source->state;
    if (source->seekable)
        size = offset < source->size ? (size_t)PC_MIN(size, source->size - offset) : 0;
    if (size == 0 || !pc_ok(source->ctx))
        return 0;
    if (pc_fault_injected(source->ctx, PC_FAULT_READ)) {
        errno = EIO;
        return read_failed(source, offset);
    }
    switch (state->backing) {
    case FROM_FILE:
        return read_file(source, offset, to, size);
    case FROM_PIPE:
        return read_pipe(source, offset, to, size);
    case FROM_MEMORY:
        memcpy(to, state->input.memory.data + offset, size);
        return size;
    case FROM_CALLBACK: {
        ptrdiff_t got = state->input.read(state->input.user, to, size);
        return got >= 0 ? PC_MIN((size_t)got, size) : read_failed(source, offset);
    }
    case FROM_SEEKABLE:
        return state->input.read_at(state->input.user, offset, to, size) ? size : read_failed(source, offset);
    case FROM_LAYER:
        return read_layer(source, offset, to, size);
    case FROM_SLICE:
        return read_slice(source, offset, to, size);
    case FROM_SPOOL:
        return pc_spool_read(state->spool, offset, to, size) ? size : 0;
    }
    return 0;
}

/* ---- The window ---- */

/** The source takes over one use of the block. `start` may be where the window is. */
static void move_window(struct pc_source *source, struct pc_shared_block *block, uint8_t *start) {
    if (start != source->window.data)
        memmove(start, source->window.data, source->window.size);
    if (block != source->block)
        pc_block_release(source->block);
    source->block = block;
    source->window.data = start;
}

/** Returns how many bytes the window's block has after it, which is at least `more`; or 0 on failure. */
static size_t make_room(struct pc_source *source, size_t more) {
    struct pc_shared_block *block = source->block;
    const size_t needed = source->window.size + more;
    if (block && needed <= block->capacity && atomic_load(&block->users) == 1) {
        move_window(source, block, block->bytes);
    } else if (!block || !pc_block_holds(block, source->window) ||
               needed > block->capacity - (size_t)(source->window.data - block->bytes)) {
        const size_t spare = needed > PC_USUAL_BLOCK_BYTES ? needed / 2 : 0; // A long line grows bit by bit.
        if (!(block = pc_block_take(&source->blocks, needed + spare)))
            return 0;
        move_window(source, block, block->bytes);
    }
    return block->capacity - (size_t)(source->window.data - block->bytes) - source->window.size;
}

/** Reads what follows the window to its end, and returns how much that was. */
static size_t read_on(struct pc_source *source, size_t wanted) {
    const size_t held = source->window.size;
    const uint64_t next = source->offset + held;
    const uint64_t left = source->seekable ? source->size - PC_MIN(next, source->size) : UINT64_MAX;
    const size_t least = (size_t)PC_MIN(PC_MAX(LEAST_READ_BYTES, PC_MIN(held, wanted - held)), left);
    const size_t room = least ? make_room(source, least) : 0;
    source->may_read = false;
    if (!room)
        return 0;
    uint8_t *end = source->block->bytes + (source->window.data - source->block->bytes) + held;
    // Unpacking is dear, and the caller may only want to see what kind of file this is.
    const bool is_glance = source->state->backing == FROM_LAYER && next == 0 && wanted <= GLANCE_BYTES;
    return read_some(source, next, end,
                     PC_MIN(room, is_glance ? GLANCE_BYTES : PC_MAX(least, PC_USUAL_BLOCK_BYTES)));
}

static void remove_first_piece(struct pc_source *source) {
    memmove(source->pieces.at, source->pieces.at + 1, --source->pieces.count * sizeof *source->pieces.at);
}

/** Moves the window in front of bytes that were read ahead, and returns their number; 0 if none fit on. */
static size_t take_piece(struct pc_source *source) {
    const uint64_t next = source->offset + source->window.size;
    while (source->pieces.count && source->pieces.at[0].offset + source->pieces.at[0].bytes.size <= next) {
        pc_block_release(source->pieces.at[0].block);
        remove_first_piece(source);
    }
    if (source->pieces.count == 0 || source->pieces.at[0].offset > next)
        return 0;
    const struct pc_source_piece piece = source->pieces.at[0];
    const struct pc_bytes fresh = pc_bytes_after(piece.bytes, (size_t)(next - piece.offset));
    const size_t room = (size_t)(fresh.data - piece.block->bytes);
    if (room < source->window.size)
        return 0;
    move_window(source, piece.block, piece.block->bytes + room - source->window.size);
    remove_first_piece(source);
    return fresh.size;
}

void pc_source_fill(struct pc_source *source, size_t wanted) {
    struct pc_source_state *state = source->state;
    if (state->ended)
        return;
    while (source->window.size < wanted && !state->ended) {
        size_t got = take_piece(source);
        got = got ? got : read_on(source, wanted);
        state->ended = got == 0;
        source->window.size += got;
        if (!state->inner && !state->outer && state->backing != FROM_SPOOL)
            atomic_fetch_add(&source->ctx->packed_bytes, got);
    }
    note_progress(source);
    pc_poll(source->ctx);
}
// NOLINTEND(misc-no-recursion)

void pc_source_trim(struct pc_source *source) {
    while (source->pieces.count)
        pc_block_release(source->pieces.at[--source->pieces.count].block);
    if (source->seekable || source->window.size == 0) {
        source->state->ended &= source->window.size == 0;
        source->window = pc_bytes_str("");
        pc_block_release(source->block);
        source->block = NULL;
    }
    pc_block_store_trim(&source->blocks);
}

/* ---- Opening ---- */

static struct pc_source *open_descriptor(struct pc_context *ctx, int fd, bool owned, const char *name) {
    struct pc_source *source = create(ctx, FROM_PIPE, name);
    if (!source) {
        if (owned)
            pc_os_close(fd);
        return NULL;
    }
    struct pc_source_state *state = source->state;
    state->input.fd = fd;
    state->owned_fd = owned ? fd : -1;
    state->is_file = pc_os_open_status(fd, &state->file) && state->file.kind == PC_OS_REGULAR;
    uint64_t start = 0;
    if (state->is_file && pc_os_position(fd, &start) &&
        start < state->file.size) { // Files in /proc have size 0.
        state->backing = FROM_FILE;
        state->start = start;
        source->seekable = true;
        source->size = state->file.size - start;
    }
    return source;
}

static struct pc_source *open_in_directory(struct pc_context *ctx, const char *directory, const char *name,
                                           bool stays_in_folder) {
    struct pc_arena scratch = {.ctx = ctx};
    const char *path = pc_path_under(&scratch, directory, pc_bytes_str(name));
    const bool may_open = path && (!stays_in_folder || pc_link_stays_within(path, directory));
    int fd = may_open ? pc_file_open(ctx, path, NULL) : -1;
    pc_arena_release(&scratch);
    return fd < 0 ? NULL : open_descriptor(ctx, fd, true, directory);
}

static struct pc_source *open_path(struct pc_context *ctx, const char *path, bool stays_in_folder) {
    if (ctx->limits.no_files) {
        pc_fail(ctx, PC_E_USAGE, "%s: files are forbidden by the options", path);
        return NULL;
    }
    bool is_directory = pc_file_is_directory(ctx, path);
    struct pc_source *source = NULL;
    if (is_directory) {
        source = open_in_directory(ctx, path, "data", stays_in_folder);
        if (!source)
            pc_fail(ctx, PC_E_FORMAT, "%s: is a directory, and not one that perf recorded", path);
    } else {
        int fd = pc_os_open_to_read(path); // A FIFO is waited for when it is read.
        if (fd < 0)
            pc_fail(ctx, PC_E_IO, "%s: %s", path, PC_ERRNO_TEXT(errno));
        else
            source = open_descriptor(ctx, fd, true, path);
    }
    if (source) {
        source->path = path;
        source->in_directory = is_directory;
        source->state->input.stays_in_folder = stays_in_folder;
    }
    return source;
}

static struct pc_source *open_without_file(struct pc_context *ctx, const struct pc_input *input) {
    static const enum backing backings[] = {[PC_INPUT_MEMORY] = FROM_MEMORY,
                                            [PC_INPUT_CALLBACK] = FROM_CALLBACK,
                                            [PC_INPUT_SEEKABLE] = FROM_SEEKABLE};
    struct pc_source *source = create(ctx, backings[input->kind], input->name);
    if (source) {
        source->state->input = *input;
        source->seekable = input->kind != PC_INPUT_CALLBACK;
        source->size = input->kind == PC_INPUT_MEMORY ? input->memory.size : input->size;
    }
    return source;
}

struct pc_source *pc_source_open(struct pc_context *ctx, const struct pc_input *input) {
    if (input->kind == PC_INPUT_PATH)
        return open_path(ctx, input->name, input->stays_in_folder);
    struct pc_source *source = input->kind == PC_INPUT_FD
                                   ? open_descriptor(ctx, input->fd, false, input->name)
                                   : open_without_file(ctx, input);
    if (source && input->was_path)
        source->path = input->name;
    return source;
}

/** A source whose bytes come from `other`, and so from the same file. */
static struct pc_source *create_over(const struct pc_source *other, enum backing backing, const char *name) {
    struct pc_source *source = create(other->ctx, backing, name);
    if (source) {
        source->state->is_file = other->state->is_file;
        source->state->file = other->state->file;
        source->state->unpacked_total = other->state->unpacked_total;
    }
    return source;
}

struct pc_source *pc_source_open_slice(struct pc_source *outer, uint64_t size, const char *name) {
    struct pc_source *source = create_over(outer, FROM_SLICE, name);
    if (!source)
        return NULL;
    source->state->outer = outer;
    source->state->start = outer->offset;
    source->state->most_bytes = size;
    source->seekable = outer->seekable;
    source->size = outer->seekable ? PC_MIN(size, outer->size - outer->offset) : 0;
    if (outer->seekable && source->size < size)
        inherit_damage(source, outer);
    return source;
}

struct pc_source *pc_source_open_again(struct pc_source *source) {
    struct pc_source *again = pc_source_open_slice(source, UINT64_MAX, source->name);
    if (!again)
        return NULL;
    again->state->start = 0;
    again->size = source->size;
    again->path = source->path;
    again->in_directory = source->in_directory;
    again->state->input.stays_in_folder = source->state->input.stays_in_folder;
    return again;
}

struct pc_source *pc_source_open_layer(struct pc_source *inner, pc_layer_read *read, size_t state_bytes,
                                       void **state_out) {
    struct pc_source *source = create_over(inner, FROM_LAYER, inner->name);
    *state_out = source ? pc_arena_array(&source->arena, 1, state_bytes) : NULL;
    if (!*state_out) {
        pc_source_close(source);
        pc_source_close(inner);
        return NULL;
    }
    source->path = inner->path;
    source->in_directory = inner->in_directory;
    source->state->input.stays_in_folder = inner->state->input.stays_in_folder;
    source->wrapped = inner->wrapped;
    source->state->inner = inner;
    source->state->read_layer = read;
    source->state->layer = *state_out;
    return source;
}

bool pc_source_take_back(struct pc_source *source, uint64_t size) {
    source->state->most_bytes = size;
    return source->state->spool != NULL; // It is being spooled, which happens before anything is parsed.
}

struct pc_source *pc_source_open_sibling(struct pc_source *source, const char *name) {
    struct pc_source *sibling = source->in_directory ? open_in_directory(source->ctx, source->path, name,
                                                                         source->state->input.stays_in_folder)
                                                     : NULL;
    if (sibling)
        sibling->state->progress = source->state->progress;
    return sibling;
}

const struct pc_os_status *pc_source_file(const struct pc_source *source) {
    return source->state->is_file ? &source->state->file : NULL;
}

/* ---- Moving about ---- */

void pc_source_seek(struct pc_source *source, uint64_t offset) {
    if (offset >= source->offset && offset - source->offset <= source->window.size) {
        pc_source_advance(source, (size_t)(offset - source->offset));
        return;
    }
    source->offset = PC_MIN(offset, source->size);
    source->window = pc_bytes_str("");
    source->state->ended = false;
}

uint64_t pc_source_skip(struct pc_source *source, uint64_t size) {
    uint64_t start = source->offset;
    if (source->seekable)
        pc_source_seek(source, pc_saturating_add(start, size));
    while (source->offset - start < size && pc_source_peek(source, 1).size)
        pc_source_advance(source, (size_t)PC_MIN(source->window.size, size - (source->offset - start)));
    return source->offset - start;
}

bool pc_source_find(struct pc_source *source, const char *text) {
    const size_t length = strlen(text);
    for (struct pc_bytes next; (next = pc_source_peek(source, length)).size >= length;) {
        const size_t at = pc_text_find(next, text);
        pc_source_advance(source, at == SIZE_MAX ? next.size - length + 1 : at);
        if (at != SIZE_MAX)
            return true;
    }
    pc_source_advance(source, source->window.size);
    return false;
}

bool pc_source_make_seekable(struct pc_source *source) {
    if (source->seekable)
        return pc_ok(source->ctx);
    struct pc_spool *spool = source->state->spool = pc_spool_create(source->ctx);
    while (spool && pc_source_peek(source, 1).size &&
           pc_within_limit(source->ctx, PC_LIMIT_UNPACKED, source->offset + source->window.size,
                           source->offset) &&
           pc_spool_append(spool, source->window))
        pc_source_advance(source, source->window.size);
    if (!spool || !pc_ok(source->ctx))
        return false;
    source->state->backing = FROM_SPOOL;
    source->state->ended = false;
    source->seekable = true;
    source->size = PC_MIN(pc_spool_size(spool), source->state->most_bytes);
    source->offset = 0;
    return true;
}

bool pc_source_read_at(struct pc_source *source, uint64_t offset, void *data, size_t size) {
    return read_some(source, offset, data, size) == size;
}

bool pc_source_is_at_hand(const struct pc_source *source) {
    return source->state->backing == FROM_FILE || source->state->backing == FROM_MEMORY;
}

bool pc_source_try_read_at(const struct pc_source *source, uint64_t offset, void *data, size_t size) {
    const struct pc_source_state *state = source->state;
    if (state->backing == FROM_FILE)
        return pc_file_read_at(state->input.fd, state->start + offset, data, size);
    memcpy(data, state->input.memory.data + offset, size);
    return true;
}

struct pc_bytes pc_source_load(struct pc_source *source, struct pc_arena *arena, uint64_t offset,
                               uint64_t size) {
    size = offset < source->size ? PC_MIN(size, source->size - offset) : 0;
    uint8_t *copy = size ? pc_arena_resize(arena, NULL, (size_t)PC_MIN(size, SIZE_MAX), 1) : NULL;
    return copy && read_some(source, offset, copy, (size_t)size) ? pc_bytes_of(copy, (size_t)size)
                                                                 : pc_bytes_str("");
}

bool pc_source_digest(struct pc_source *source, char out[static 33]) {
    if (!pc_source_make_seekable(source))
        return false;
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_128bits_reset(&hash);
    for (pc_source_seek(source, 0); pc_source_peek(source, 1).size;
         pc_source_advance(source, source->window.size))
        XXH3_128bits_update(&hash, source->window.data, source->window.size);
    pc_source_seek(source, 0);

    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(&hash));
    for (size_t i = 0; i < 32; i++)
        out[i] = "0123456789abcdef"[digest.digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    out[32] = 0;
    return pc_ok(source->ctx);
}
