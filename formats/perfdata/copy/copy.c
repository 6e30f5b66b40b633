#include "formats/perfdata/copy/copy.h"

#include "formats/perfdata/copy/records.h"
#include "formats/perfdata/write/file.h"

static void add_section(struct pc_copy *c, struct pc_buffer *out, struct pc_section section) {
    pc_copy_number(c, out, section.offset, 8);
    pc_copy_number(c, out, section.size, 8);
}

/* ---- Metadata that has to change ---- */

static void add_attr(struct pc_copy *c, const struct pc_wire_attr *attr) {
    struct pc_buffer *out = &c->sink->out;
    size_t start = out->size;
    pc_buffer_bytes(out, attr->stored);
    // perf refuses a tracepoint whose format is lost, but takes it as a software event.
    bool lacks_format = c->container->dialect == PC_DIALECT_PERF && attr->type == PC_ATTR_TRACEPOINT &&
                        c->is_damaged && !pc_container_feature(c->container, PC_FEATURE_TRACING_DATA);
    if (lacks_format && pc_ok(c->arena.ctx))
        pc_store32(out->data + start, PC_ATTR_SOFTWARE, c->container->header.big_endian);
}

static void add_ids(struct pc_copy *c, const struct pc_wire_attr *attr) {
    for (size_t i = 0; i < attr->ids.count; i++)
        pc_copy_number(c, &c->sink->out, attr->ids.at[i], 8);
}

/** What the copy has as this feature; NULL data if it has none. */
static struct pc_bytes feature_content(struct pc_copy *c, unsigned bit) {
    const struct pc_container *container = c->container;
    const struct pc_feature_section *feature = pc_container_feature(container, bit);
    bool is_perf = container->dialect == PC_DIALECT_PERF;
    if (is_perf && bit == PC_FEATURE_COMPRESSED)
        return pc_copy_compression_feature(c, feature ? feature->data : (struct pc_bytes){0});
    if (!feature || feature->is_broken || (bit == PC_FEATURE_DIR_FORMAT && container->has_more_files))
        return (struct pc_bytes){0};
    if (bit != PC_FEATURE_AUXTRACE || feature->data.size == 0)
        return feature->data;
    struct pc_buffer index = {.arena = &c->arena};
    if (is_perf)
        pc_copy_number(c, &index, c->trace_index.size / PC_SECTION_BYTES, 8);
    pc_buffer_bytes(&index, pc_buffer_view(&c->trace_index));
    return pc_buffer_view(&index);
}

/* ---- Files ---- */

static void write_attr_table(struct pc_copy *c, struct pc_header *header) {
    const struct pc_container *container = c->container;
    uint64_t ids_at = pc_sink_offset(c->sink);
    for (size_t i = 0; i < container->attrs.count; i++)
        add_ids(c, &container->attrs.at[i]);
    header->attrs =
        (struct pc_section){pc_sink_offset(c->sink), container->attrs.count * header->attr_entry_bytes};
    for (size_t i = 0; i < container->attrs.count; i++) {
        add_attr(c, &container->attrs.at[i]);
        add_section(c, &c->sink->out,
                    (struct pc_section){ids_at, (uint64_t)8 * container->attrs.at[i].ids.count});
        ids_at += (uint64_t)8 * container->attrs.at[i].ids.count;
    }
    header->event_types = (struct pc_section){container->event_types.size ? pc_sink_offset(c->sink) : 0,
                                              container->event_types.size};
    pc_buffer_bytes(&c->sink->out, container->event_types);
}

/** Returns the size of the largest. */
static size_t write_features(struct pc_copy *c, struct pc_header *header) {
    struct pc_bytes contents[PC_FEATURE_BITS];
    uint64_t offset = pc_sink_offset(c->sink);
    size_t largest = 0;
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        contents[bit] = feature_content(c, bit);
        header->features[bit / 64] |= (uint64_t)(contents[bit].data != NULL) << bit % 64;
        offset += contents[bit].data ? PC_SECTION_BYTES : 0;
        largest = PC_MAX(largest, contents[bit].size);
    }
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; offset += contents[bit++].size)
        if (contents[bit].data)
            add_section(c, &c->sink->out, (struct pc_section){offset, contents[bit].size});
    for (unsigned bit = 0; bit < PC_FEATURE_BITS && pc_sink_step(c->sink); bit++)
        pc_buffer_bytes(&c->sink->out, contents[bit]);
    return largest;
}

static void add_magic(struct pc_copy *c, struct pc_buffer *out, uint64_t header_bytes) {
    pc_buffer_str(out, c->container->header.big_endian ? PC_PERFDATA_MAGIC_SWAPPED : PC_PERFDATA_MAGIC);
    pc_copy_number(c, out, header_bytes, 8);
}

static void copy_to_file(struct pc_copy *c, bool gzip) {
    struct pc_header header = {.attr_entry_bytes = c->container->header.attr_entry_bytes};
    pc_sink_allow_patching(c->sink);
    pc_buffer_fill(&c->sink->out, 0, PC_FILE_HEADER_BYTES);
    write_attr_table(c, &header);
    header.data.offset = pc_sink_offset(c->sink);
    pc_copy_records(c);
    if (pc_sink_offset(c->sink) == header.data.offset &&
        c->container->dialect == PC_DIALECT_PERF) // A size of 0 means unfinished.
        pc_copy_header(c, &c->sink->out, PC_RECORD_FINISHED_ROUND, PC_RECORD_HEADER_BYTES);
    header.data.size = pc_sink_offset(c->sink) - header.data.offset;
    size_t largest = write_features(c, &header);
    if (gzip)
        pc_write_ballast(&c->sink->out, header.data.size, largest);

    struct pc_buffer bytes = {.arena = &c->arena};
    add_magic(c, &bytes, PC_FILE_HEADER_BYTES);
    pc_copy_number(c, &bytes, header.attr_entry_bytes, 8);
    add_section(c, &bytes, header.attrs);
    add_section(c, &bytes, header.data);
    add_section(c, &bytes, header.event_types);
    for (size_t i = 0; i < PC_COUNT(header.features); i++)
        pc_copy_number(c, &bytes, header.features[i], 8);
    pc_sink_patch(c->sink, 0, pc_buffer_view(&bytes));
}

/* ---- Streams ---- */

static void attr_as_record(struct pc_copy *c, const struct pc_wire_attr *attr) {
    struct pc_buffer *out = &c->sink->out;
    size_t size = PC_RECORD_HEADER_BYTES + attr->stored.size + 8 * attr->ids.count;
    if (size > PC_RECORD_MAX_BYTES) {
        pc_fail(c->arena.ctx, PC_E_UNSUPPORTED,
                "an event has too many ids for perf's pipe mode; write to a file");
        return;
    }
    pc_copy_header(c, out, PC_RECORD_ATTR, size);
    size_t start = out->size;
    add_attr(c, attr);
    if (pc_ok(c->arena.ctx)) // In a record, only this says where the ids begin.
        pc_store32(out->data + start + 4, (uint32_t)attr->stored.size, c->container->header.big_endian);
    add_ids(c, attr);
}

static void build_ids_as_records(struct pc_copy *c, struct pc_bytes entries) {
    for (struct pc_cursor list = pc_container_cursor(c->container, entries); list.left;) {
        const uint8_t *entry = list.pos;
        pc_take_build_id(&list);
        if (list.failed)
            return;
        pc_copy_number(c, &c->sink->out, PC_RECORD_BUILD_ID, 4);
        pc_buffer_add(&c->sink->out, entry + 4, (size_t)(list.pos - entry) - 4);
    }
}

static void feature_as_records(struct pc_copy *c, unsigned bit, struct pc_bytes content) {
    struct pc_buffer *out = &c->sink->out;
    if (bit == PC_FEATURE_BUILD_ID) {
        build_ids_as_records(c, content);
    } else if (bit == PC_FEATURE_TRACING_DATA) {
        size_t padding = -content.size % 8;
        pc_copy_header(c, out, PC_RECORD_TRACING_DATA, 16);
        pc_copy_number(c, out, content.size + padding, 4);
        pc_buffer_le32(out, 0);
        pc_buffer_bytes(out, content);
        pc_buffer_fill(out, 0, padding);
    } else if (bit != PC_FEATURE_AUXTRACE &&
               bit != PC_FEATURE_COMPRESSED) { // Offsets, and what is said when it is due.
        pc_copy_feature_record(c, bit, content);
    }
}

static void copy_to_stream(struct pc_copy *c) {
    const struct pc_container *container = c->container;
    c->is_piped = true;
    add_magic(c, &c->sink->out, PC_PIPE_HEADER_BYTES);
    for (size_t i = 0; i < container->attrs.count && pc_sink_step(c->sink); i++)
        attr_as_record(c, &container->attrs.at[i]);
    for (unsigned bit = 0; bit < PC_FEATURE_BITS && pc_sink_step(c->sink); bit++) {
        struct pc_bytes content = feature_content(c, bit);
        if (content.data)
            feature_as_records(c, bit, content);
    }
    pc_copy_records(c);
}

void pc_perfdata_copy(struct pc_recording_reader *reader, struct pc_sink *sink, pc_feature_repairer *repair) {
    if (!reader)
        return;
    struct pc_perfdata_reader *from = pc_perfdata_reader_of(reader);
    struct pc_container *container = from->container;
    struct pc_copy c = {.arena.ctx = sink->ctx,
                        .reader = from,
                        .container = container,
                        .sink = sink,
                        .is_damaged = from->job->report->damage_count != 0};
    c.staged.arena = c.packed.arena = c.trace_index.arena = &c.arena;
    bool gzip = container->dialect == PC_DIALECT_HIPERF && from->job->options->compress;
    if (gzip)
        pc_sink_use_gzip(sink);
    if (repair && c.is_damaged)
        repair(container);
    if (container->dialect == PC_DIALECT_PERF && (container->header.pipe || sink->is_stream))
        copy_to_stream(&c);
    else
        copy_to_file(&c, gzip);
    if (container->attrs.count == 0)
        pc_fail_at(sink->ctx, PC_E_CORRUPT, container->source->offset, "the stream ends before any attr");
    pc_arena_release(&c.arena);
    reader->close(reader);
}
