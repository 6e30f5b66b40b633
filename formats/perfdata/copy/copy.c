#include "formats/perfdata/copy/copy.h"

/* ---- Metadata that has to change ---- */

static void add_attr(struct pc_copy *c, const struct pc_wire_attr *attr, struct pc_buffer *out) {
    size_t start = out->size;
    pc_buffer_bytes(out, attr->stored);
    // perf refuses a tracepoint whose format is lost (evsel__prepare_tracepoint_event in header.c), but takes
    // it as a software event.
    bool lacks_format = c->container->dialect == PC_DIALECT_PERF && attr->type == PC_ATTR_TRACEPOINT &&
                        c->is_damaged && !pc_container_feature(c->container, PC_FEATURE_TRACING_DATA);
    if (lacks_format && out->data && pc_ok(c->arena.ctx))
        pc_store32(out->data + start, PC_ATTR_SOFTWARE, c->container->header.big_endian);
}

static void keep_sound_parts(struct pc_perfdata_reader *reader) {
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        const struct pc_feature_section *feature = pc_container_feature(reader->container, bit);
        if (feature && feature->is_broken && reader->sound_parts[bit].size)
            pc_container_supply_feature(reader->container, bit, pc_buffer_view(&reader->sound_parts[bit]));
    }
}

void pc_copy_replace_feature(struct pc_copy *copy, unsigned bit, struct pc_bytes content) {
    copy->replaced_features[bit] = content;
}

/** What the copy has as this feature; NULL data if it has none. */
static struct pc_bytes feature_content(struct pc_copy *c, unsigned bit) {
    const struct pc_container *container = c->container;
    const struct pc_feature_section *feature = pc_container_feature(container, bit);
    bool is_perf = container->dialect == PC_DIALECT_PERF;
    if (c->replaced_features[bit].data)
        return c->replaced_features[bit];
    if (is_perf && bit == PC_FEATURE_COMPRESSED)
        return pc_copy_compression_feature(c, feature ? feature->data : (struct pc_bytes){0});
    if (!feature || feature->is_broken || (bit == PC_FEATURE_DIR_FORMAT && container->has_more_files))
        return (struct pc_bytes){0};
    if (bit != PC_FEATURE_AUXTRACE || feature->data.size == 0)
        return feature->data;
    struct pc_buffer index = {.arena = &c->arena};
    if (is_perf)
        pc_perfile_number(&c->file, &index, c->trace_index.size / PC_SECTION_BYTES, 8);
    pc_buffer_bytes(&index, pc_buffer_view(&c->trace_index));
    return pc_buffer_view(&index);
}

/* ---- Files ---- */

static void copy_to_file(struct pc_copy *c) {
    const struct pc_container *container = c->container;
    struct pc_buffer attr = {.arena = &c->arena};
    for (size_t i = 0; i < container->attrs.count; i++) {
        const struct pc_wire_attr *original = &container->attrs.at[i];
        attr.size = 0;
        add_attr(c, original, &attr);
        pc_perfile_add_attr(&c->file, pc_buffer_view(&attr), original->ids.at, original->ids.count);
    }
    c->file.event_types = container->event_types;
    pc_perfile_begin(&c->file, 0);
    pc_copy_records(c);
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        struct pc_bytes content = feature_content(c, bit);
        if (content.data)
            pc_perfile_borrow_feature(&c->file, bit, content);
    }
    pc_perfile_end(&c->file);
}

/* ---- Pipe mode ---- */

static void attr_as_record(struct pc_copy *c, const struct pc_wire_attr *attr) {
    struct pc_buffer *out = &c->file.sink->out;
    size_t size = PC_RECORD_HEADER_BYTES + attr->stored.size + 8 * attr->ids.count;
    if (size > PC_RECORD_MAX_BYTES) {
        pc_fail(c->arena.ctx, PC_E_UNSUPPORTED,
                "an event has too many ids for perf's pipe mode; write to a file");
        return;
    }
    pc_perfile_record_header(&c->file, out, PC_RECORD_ATTR, size);
    size_t start = out->size;
    add_attr(c, attr, out);
    if (pc_ok(c->arena.ctx)) // In a record, only the attr's own size says where the ids begin.
        pc_store32(out->data + start + 4, (uint32_t)attr->stored.size, c->container->header.big_endian);
    for (size_t i = 0; i < attr->ids.count; i++)
        pc_perfile_number(&c->file, out, attr->ids.at[i], 8);
}

static void copy_to_pipe(struct pc_copy *c) {
    const struct pc_container *container = c->container;
    pc_perfile_begin(&c->file, 0);
    for (size_t i = 0; i < container->attrs.count && pc_perfile_step(&c->file); i++)
        attr_as_record(c, &container->attrs.at[i]);
    for (unsigned bit = 0; bit < PC_FEATURE_BITS && pc_perfile_step(&c->file); bit++) {
        struct pc_bytes content = feature_content(c, bit);
        // AUXTRACE holds file offsets, and COMPRESSED is written before the first compressed record.
        if (content.data && bit != PC_FEATURE_AUXTRACE && bit != PC_FEATURE_COMPRESSED)
            pc_perfile_feature_as_records(&c->file, bit, content);
    }
    pc_copy_records(c);
}

void pc_perfdata_copy(struct pc_recording_reader *reader, struct pc_sink *sink,
                      void (*prepare)(struct pc_copy *copy)) {
    if (!reader)
        return;
    struct pc_perfdata_reader *from = pc_perfdata_reader_of(reader);
    struct pc_container *container = from->container;
    struct pc_copy c;
    pc_copy_init(&c, from, sink);
    keep_sound_parts(from);
    prepare(&c);
    (c.file.form.piped ? copy_to_pipe : copy_to_file)(&c);
    if (container->attrs.count == 0)
        pc_fail_at(sink->ctx, PC_E_CORRUPT, container->source->offset, "the stream ends before any attr");
    pc_perfile_note_stack_memory(&c.file);
    pc_arena_release(&c.arena);
    reader->close(reader);
}
