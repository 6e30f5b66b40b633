// The JSON reader. It has to give the same tokens whether the text arrives whole or a few bytes at a time.
#include "core/io/json_reader.h"
#include "core/base/hash.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

struct feed {
    struct pc_bytes rest;
    size_t step;
};

static ptrdiff_t read_some(void *user, void *data, size_t size) {
    struct feed *feed = user;
    const struct pc_bytes part = pc_bytes_first(feed->rest, PC_MIN(size, feed->step));
    if (part.size)
        memcpy(data, part.data, part.size);
    feed->rest = pc_bytes_after(feed->rest, part.size);
    return (ptrdiff_t)part.size;
}

static uint64_t hash_of_tokens(struct feed feed) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_source *source = pc_source_open(
        &ctx,
        &(struct pc_input){.kind = PC_INPUT_CALLBACK, .name = "json", .read = read_some, .user = &feed});
    if (!source)
        abort();
    struct pc_json_reader json;
    pc_json_reader_init(&json, source, &source->arena, 32);
    uint64_t hash = 0;
    int depth = 0;
    for (enum pc_json_token token; (token = pc_json_next(&json)) != PC_JSON_END;) {
        int64_t number = 0;
        pc_json_number(&json, 3, &number);
        hash = pc_hash_bytes(pc_hash_word(hash + token, json.offset ^ (uint64_t)number), json.text.data,
                             json.text.size);
        depth += (token == PC_JSON_OBJECT || token == PC_JSON_ARRAY) - (token == PC_JSON_CLOSE);
    }
    if (!json.fault && depth != 0)
        abort();
    hash = pc_hash_word(hash + json.is_cut, json.offset);
    pc_source_close(source);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct pc_bytes text = pc_bytes_of(data, size);
    if (hash_of_tokens((struct feed){.rest = text, .step = SIZE_MAX}) !=
        hash_of_tokens((struct feed){.rest = text, .step = 1 + size % 11}))
        abort();
    return 0;
}
