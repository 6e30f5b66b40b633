#include "formats/json_profile/document.h"

#include "core/base/text.h"

enum { NESTING_BESIDE_STACKS = 64 };

bool pc_json_document_init(struct pc_json_document *document, struct pc_feed *feed, struct pc_source *source,
                           const char *what) {
    struct pc_context *ctx = feed->job->ctx;
    *document = (struct pc_json_document){
        .arena = {.ctx = ctx}, .ctx = ctx, .feed = feed, .profile = feed->job->profile};
    // The old .cpuprofile nests an object and an array for each frame of a stack.
    const uint64_t nesting = 2 * (uint64_t)ctx->limits.stack_depth + NESTING_BESIDE_STACKS;
    pc_json_reader_init(&document->json, source, &document->arena, (size_t)PC_MIN(nesting, UINT32_MAX));
    return pc_json_next(&document->json) == PC_JSON_OBJECT ||
           pc_fail_at(ctx, PC_E_FORMAT, document->json.offset, "not %s, which is a JSON object", what);
}

void pc_json_document_deinit(struct pc_json_document *document) {
    pc_arena_release(&document->arena);
}

bool pc_json_document_end(struct pc_json_document *document) {
    struct pc_json_reader *json = &document->json;
    pc_json_next(json);
    // Where compressed data ends early, the pipeline reports that, which is the cause.
    if (json->fault && pc_ok(document->ctx) && !(json->is_cut && json->source->wrapper_damage))
        pc_json_damage(document, json->offset, json->fault);
    return !json->fault;
}

void pc_json_damage(struct pc_json_document *document, uint64_t offset, const char *what) {
    if (pc_ok(document->ctx))
        pc_report_damage(document->feed->job->report, document->ctx, offset, "%s", what);
}

bool pc_json_next_within(struct pc_json_document *document, size_t depth) {
    struct pc_json_reader *json = &document->json;
    while (json->closers.size > depth)
        if (pc_json_next(json) == PC_JSON_END)
            return false;
    if (pc_json_next(json) != PC_JSON_KEY)
        return json->token >= PC_JSON_OBJECT;
    const size_t size = json->text.size < sizeof document->key ? json->text.size : 0;
    memcpy(document->key, json->text.data, size);
    document->key[size] = 0;
    return pc_json_next_item(json);
}

int64_t pc_json_integer(const struct pc_json_document *document, int decimals) {
    int64_t value = 0;
    if (pc_json_number(&document->json, decimals, &value))
        return PC_MAX(value, PC_JSON_BAD);
    return document->json.token == PC_JSON_NULL ? PC_JSON_NONE : PC_JSON_BAD;
}

void pc_json_read_integers(struct pc_json_document *document, int decimals, pc_json_integers *out) {
    out->count = 0;
    PC_JSON_ITEMS (document)
        PC_VEC_PUSH(&document->arena, out, pc_json_integer(document, decimals));
}

void pc_json_read_decimals(struct pc_json_document *document, pc_decimal_vec *out) {
    out->count = 0;
    PC_JSON_ITEMS (document)
        PC_VEC_PUSH(&document->arena, out, pc_decimal_read(&document->json));
}

bool pc_json_is_text(const struct pc_json_document *document, const char *text) {
    return document->json.token == PC_JSON_STRING && pc_bytes_is(document->json.text, text);
}

uint32_t pc_json_profile_string(struct pc_json_document *document) {
    return document->json.token == PC_JSON_STRING ? pc_profile_string(document->profile, document->json.text)
                                                  : 0;
}

int32_t pc_json_thread_id(const struct pc_json_document *document) {
    struct pc_bytes rest = document->json.text;
    uint64_t id = 0;
    return pc_text_number(pc_text_split(&rest, '.'), 10, &id) && id <= INT32_MAX ? (int32_t)id : PC_NO_ID;
}
