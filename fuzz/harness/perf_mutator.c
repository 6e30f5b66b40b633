// A mutator that knows the PERFILE2 container. It takes a file apart, changes one part, and puts it
// together with the offsets and sizes right, so that the change is not refused at the first check.
// It shares no code with the container's reader or writer.
#include "core/base/sanitizer.h"
#include "core/io/zstd.h"
#include "fuzz/harness/fuzz.h"

enum {
    PIPE_HEADER_BYTES = 16,
    FILE_HEADER_BYTES = 104,
    DATA_SECTION_AT = 40,
    FEATURE_BITS_AT = 72,
    FEATURE_COUNT = 256,
    RECORD_HEADER_BYTES = 8,
    BODY_MAX_BYTES = UINT16_MAX - RECORD_HEADER_BYTES,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_SPLIT = 32772,
    RECORD_SPLIT_END = 32773,
    GROWTH_BYTES = 64,
    UNPACKED_MAX_BYTES = 1 << 18,
};

struct record {
    uint32_t type;
    uint16_t misc;
    struct pc_bytes body;
};

struct container {
    struct pc_arena arena;
    uint64_t random;
    bool big_endian, pipe;
    uint32_t packing;     // The type of the records that hold the zstd stream, or 0.
    struct pc_bytes head; // All before the data: the header, attrs and ids.
    PC_VEC(struct record) records;
    struct pc_bytes features[FEATURE_COUNT]; // `data` is NULL for an absent one.
};

static size_t below(struct container *c, size_t bound) {
    c->random = c->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return bound ? (size_t)(c->random >> 33) % bound : 0;
}

/* ---- Taking apart ---- */

static bool section_at(const struct container *c, struct pc_bytes file, size_t at, struct pc_bytes *out) {
    if (at + 16 > file.size)
        return false;
    const uint64_t offset = pc_load64(file.data + at, c->big_endian);
    const uint64_t size = pc_load64(file.data + at + 8, c->big_endian);
    if (offset > file.size || size > file.size - offset)
        return false;
    *out = pc_bytes_of(file.data + offset, (size_t)size);
    return true;
}

// Compressed records end up in `stream`, and the others in the container.
static void take_records(struct container *c, struct pc_bytes data, struct pc_buffer *stream) {
    while (data.size >= RECORD_HEADER_BYTES) {
        const size_t size = pc_load16(data.data + 6, c->big_endian);
        if (size < RECORD_HEADER_BYTES || size > data.size)
            return;
        struct record r = {pc_load32(data.data, c->big_endian), pc_load16(data.data + 4, c->big_endian),
                           pc_bytes_of(data.data + RECORD_HEADER_BYTES, size - RECORD_HEADER_BYTES)};
        data = pc_bytes_after(data, size);
        if (stream && r.type == RECORD_COMPRESSED2 && r.body.size >= 8) {
            const uint64_t used = pc_load64(r.body.data, c->big_endian);
            pc_buffer_add(stream, r.body.data + 8, (size_t)PC_MIN(used, r.body.size - 8));
            c->packing = r.type;
        } else if (stream && r.type == RECORD_COMPRESSED) {
            pc_buffer_bytes(stream, r.body);
            c->packing = r.type;
        } else {
            PC_VEC_PUSH(&c->arena, &c->records, r);
        }
    }
}

static void take_data(struct container *c, struct pc_bytes data) {
    struct pc_buffer stream = {.arena = &c->arena};
    take_records(c, data, &stream);
    struct pc_zstd_reader *zstd = stream.size ? pc_zstd_reader_create(&c->arena) : NULL;
    uint8_t *plain = zstd ? pc_arena_array(&c->arena, UNPACKED_MAX_BYTES, 1) : NULL;
    if (!plain)
        return;
    struct pc_bytes packed = pc_buffer_view(&stream);
    const char *error = NULL;
    take_records(c, pc_bytes_of(plain, pc_zstd_read(zstd, &packed, plain, UNPACKED_MAX_BYTES, &error)), NULL);
}

static bool take_apart(struct container *c, struct pc_bytes file) {
    c->big_endian = pc_bytes_starts(file, "2ELIFREP");
    if (file.size < FILE_HEADER_BYTES || !(c->big_endian || pc_bytes_starts(file, "PERFILE2")))
        return false;
    c->pipe = pc_load64(file.data + 8, c->big_endian) == PIPE_HEADER_BYTES;
    struct pc_bytes data = pc_bytes_after(file, PIPE_HEADER_BYTES);
    if (!c->pipe &&
        (!section_at(c, file, DATA_SECTION_AT, &data) || data.data < file.data + FILE_HEADER_BYTES))
        return false;
    c->head = pc_bytes_of(file.data, (size_t)(data.data - file.data));
    take_data(c, data);

    size_t entry = c->head.size + data.size;
    for (size_t bit = 0; bit < FEATURE_COUNT && !c->pipe; bit++) {
        if (pc_load64(file.data + FEATURE_BITS_AT + bit / 64 * 8, c->big_endian) >> bit % 64 & 1) {
            section_at(c, file, entry, &c->features[bit]);
            entry += 16;
        }
    }
    return true;
}

/* ---- Changing ---- */

static struct pc_bytes mutated(struct container *c, struct pc_bytes bytes, size_t max_size) {
    uint8_t *copy = pc_arena_array(&c->arena, bytes.size + max_size, 1);
    if (!copy || !max_size)
        return bytes;
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    const size_t size = LLVMFuzzerMutate(copy, PC_MIN(bytes.size, max_size), max_size);
    PC_WRITTEN_BY_LIBRARY(copy, size);
    // Half the time the size stays, since most records have a tail that is found from their end.
    return pc_bytes_of(copy, below(c, 2) ? size : bytes.size);
}

static uint32_t some_record_type(struct container *c) {
    static const struct { uint32_t first, count; } ranges[] = {{1, 24}, {64, 22}, {32768, 14}, {65536, 3}};
    const size_t range = below(c, PC_COUNT(ranges));
    return ranges[range].first + (uint32_t)below(c, ranges[range].count);
}

static size_t some_feature(struct container *c) {
    static const size_t firsts[] = {0, 12, 24, 128, 192};
    return firsts[below(c, PC_COUNT(firsts))] + below(c, 12);
}

// Samples are most of a file, so a type is drawn first, and then a record of that type.
static size_t some_record(struct container *c) {
    const size_t start = below(c, c->records.count);
    for (int attempt = 0; attempt < 8; attempt++) {
        const uint32_t type = some_record_type(c);
        for (size_t i = 0; i < c->records.count; i++) {
            if (c->records.at[(start + i) % c->records.count].type == type)
                return (start + i) % c->records.count;
        }
    }
    return start;
}

static void insert_record(struct container *c, size_t at, struct record r) {
    if (!PC_VEC_PUSH(&c->arena, &c->records, r))
        return;
    memmove(c->records.at + at + 1, c->records.at + at, (c->records.count - 1 - at) * sizeof r);
    c->records.at[at] = r;
}

static void put_record(const struct container *c, struct record r, struct pc_buffer *out) {
    uint8_t header[RECORD_HEADER_BYTES];
    pc_store32(header, r.type, c->big_endian);
    pc_store16(header + 4, r.misc, c->big_endian);
    pc_store16(header + 6, (uint16_t)(sizeof header + r.body.size), c->big_endian);
    pc_buffer_add(out, header, sizeof header);
    if (r.body.data)
        pc_buffer_bytes(out, r.body);
}

static void split_record(struct container *c, size_t at) {
    struct pc_buffer whole = {.arena = &c->arena};
    put_record(c, c->records.at[at], &whole);
    const struct pc_bytes bytes = pc_buffer_view(&whole);
    const size_t cut = below(c, bytes.size);
    c->records.at[at] = (struct record){.type = RECORD_SPLIT_END};
    insert_record(c, at, (struct record){.type = RECORD_SPLIT, .body = pc_bytes_after(bytes, cut)});
    insert_record(c, at, (struct record){.type = RECORD_SPLIT, .body = pc_bytes_of(bytes.data, cut)});
}

static void remove_records(struct container *c, size_t at) {
    const size_t after = c->records.count - at, count = 1 + below(c, below(c, after));
    memmove(c->records.at + at, c->records.at + at + count, (after - count) * sizeof *c->records.at);
    c->records.count -= count;
}

static void change_records(struct container *c) {
    const size_t at = some_record(c), elsewhere = below(c, c->records.count);
    struct record *r = &c->records.at[at];
    switch (below(c, 12)) {
    case 0:
        insert_record(c, elsewhere, *r);
        break;
    case 1:
        insert_record(c, elsewhere, (struct record){some_record_type(c), r->misc, r->body});
        break;
    case 2:
        r->misc ^= (uint16_t)(1u << below(c, 16));
        break;
    case 3:
        split_record(c, at);
        break;
    case 4:
    case 5:
        remove_records(c, elsewhere);
        break;
    default:
        r->body = mutated(c, r->body, PC_MIN(r->body.size + GROWTH_BYTES, (size_t)BODY_MAX_BYTES));
    }
}

static void change_features(struct container *c) {
    size_t bit = some_feature(c);
    for (int attempt = 0; attempt < 50 && !c->features[bit].data; attempt++)
        bit = some_feature(c);
    struct pc_bytes *feature = &c->features[bit];
    switch (below(c, 8)) {
    case 0:
        c->features[some_feature(c)] = *feature;
        break;
    case 1:
        *feature = (struct pc_bytes){0};
        break;
    default:
        *feature = mutated(c, *feature, feature->size + GROWTH_BYTES);
    }
}

static void change(struct container *c) {
    static const uint32_t packings[] = {0, 0, RECORD_COMPRESSED, RECORD_COMPRESSED2};
    const size_t choice = below(c, 32);
    if (choice == 0)
        c->packing = packings[below(c, PC_COUNT(packings))];
    else if (choice < 5 && !c->pipe)
        c->head.data = mutated(c, c->head, c->head.size).data;
    else if ((choice < 15 && !c->pipe) || c->records.count == 0)
        change_features(c);
    else
        change_records(c);
}

/* ---- Putting together ---- */

static void put_u64(const struct container *c, uint64_t value, struct pc_buffer *out) {
    pc_store64(&value, value, c->big_endian);
    pc_buffer_add(out, &value, sizeof value);
}

// The stream is cut anywhere, so that records straddle the pieces.
static void put_packed(struct container *c, struct pc_bytes plain, struct pc_buffer *out) {
    struct pc_buffer stream = {.arena = &c->arena}, body = {.arena = &c->arena};
    struct pc_zstd_writer *zstd = pc_zstd_writer_create(&c->arena);
    if (!zstd || !pc_zstd_write(zstd, plain, below(c, 2), &stream))
        return;
    for (struct pc_bytes left = pc_buffer_view(&stream); left.size;) {
        const size_t wanted = 1 + below(c, 2048), size = PC_MIN(left.size, wanted);
        body.size = 0;
        if (c->packing == RECORD_COMPRESSED2)
            put_u64(c, size, &body);
        pc_buffer_add(&body, left.data, size);
        if (c->packing == RECORD_COMPRESSED2)
            pc_buffer_fill(&body, 0, (8 - size % 8) % 8);
        put_record(c, (struct record){.type = c->packing, .body = pc_buffer_view(&body)}, out);
        left = pc_bytes_after(left, size);
    }
}

static void put_data(struct container *c, struct pc_buffer *out) {
    struct pc_buffer plain = {.arena = &c->arena};
    for (size_t i = 0; i < c->records.count; i++) {
        // A pipe's attrs and features, which are perf's own record types, stay outside the stream.
        const bool packed = c->packing && !(c->pipe && c->records.at[i].type >= 64);
        put_record(c, c->records.at[i], packed ? &plain : out);
    }
    if (plain.size)
        put_packed(c, pc_buffer_view(&plain), out);
}

static void put_features(const struct container *c, struct pc_buffer *out) {
    uint64_t bits[FEATURE_COUNT / 64] = {0}, offset = out->size;
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++)
        offset += c->features[bit].data ? 16 : 0;
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++) {
        if (!c->features[bit].data)
            continue;
        bits[bit / 64] |= UINT64_C(1) << bit % 64;
        put_u64(c, offset, out);
        put_u64(c, c->features[bit].size, out);
        offset += c->features[bit].size;
    }
    for (size_t bit = 0; bit < FEATURE_COUNT; bit++)
        pc_buffer_bytes(out, c->features[bit]);
    for (size_t word = 0; word < PC_COUNT(bits); word++)
        pc_store64(out->data + FEATURE_BITS_AT + word * 8, bits[word], c->big_endian);
}

static struct pc_bytes put_together(struct container *c) {
    struct pc_buffer out = {.arena = &c->arena};
    pc_buffer_bytes(&out, c->head);
    put_data(c, &out);
    if (!c->pipe && out.data && pc_ok(c->arena.ctx)) {
        pc_store64(out.data + DATA_SECTION_AT, c->head.size, c->big_endian);
        pc_store64(out.data + DATA_SECTION_AT + 8, out.size - c->head.size, c->big_endian);
        put_features(c, &out);
    }
    return pc_buffer_view(&out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    PC_WRITTEN_BY_LIBRARY(data, size);
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct container c = {.arena = {.ctx = &ctx}, .random = seed};
    struct pc_bytes result = {0};
    // One time in five the bytes are changed blindly, which is what reaches the salvage code.
    if (below(&c, 5) != 0 && take_apart(&c, pc_bytes_of(data, size))) {
        change(&c);
        result = put_together(&c);
    }
    const bool usable = result.size != 0 && result.size <= max_size;
    if (usable)
        memcpy(data, result.data, result.size);
    pc_arena_release(&c.arena);
    return usable ? result.size : LLVMFuzzerMutate(data, size, max_size);
}
