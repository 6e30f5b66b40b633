#include "tests/support/recording_builder.h"

static void add_number(struct pc_buffer *out, bool big_endian, uint64_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; i++)
        pc_buffer_char(out, (char)(value >> 8 * (big_endian ? bytes - 1 - i : i)));
}

static void build(struct pc_buffer *out, bool big_endian, const char *layout, va_list values) {
    for (; *layout; layout++) {
        if (*layout == 'U') {
            add_number(out, big_endian, va_arg(values, uint64_t), 8);
        } else if (*layout == 'u' || *layout == 'h') {
            add_number(out, big_endian, va_arg(values, unsigned), *layout == 'u' ? 4 : 2);
        } else if (*layout == 'b') {
            pc_buffer_bytes(out, va_arg(values, struct pc_bytes));
        } else {
            const char *text = va_arg(values, const char *);
            size_t size = strlen(text) + 1;
            if (*layout == 's')
                add_number(out, big_endian, size, 4);
            pc_buffer_add(out, text, size);
            pc_buffer_fill(out, 0, *layout == 'Z' ? -size % 8 : 0);
        }
    }
}

void pc_build(struct pc_buffer *out, bool big_endian, const char *layout, ...) {
    va_list values;
    va_start(values, layout);
    build(out, big_endian, layout, values);
    va_end(values);
}

struct pc_bytes pc_build_bytes(const char *layout, ...) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    va_list values;
    va_start(values, layout);
    build(&out, false, layout, values);
    va_end(values);
    return pc_buffer_view(&out);
}

struct pc_builder *pc_builder_create(void) {
    struct pc_builder *b = PC_NEW(pc_test_arena(), struct pc_builder);
    REQUIRE(b);
    b->attr_bytes = 112;
    b->attrs[b->attr_count++] = (struct pc_built_attr){
        .type = 1,
        .sample_type = PC_FIELD_IP | PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_PERIOD | PC_FIELD_CALLCHAIN,
        .flags = PC_ATTR_SAMPLE_ID_ALL | PC_ATTR_EXCLUDE_GUEST};
    b->data.arena = pc_test_arena();
    return b;
}

size_t pc_builder_record(struct pc_builder *b, uint32_t type, unsigned misc, const char *layout, ...) {
    struct pc_buffer body = {.arena = pc_test_arena()};
    va_list values;
    va_start(values, layout);
    build(&body, b->big_endian, layout, values);
    va_end(values);
    size_t offset = b->data.size;
    pc_build(&b->data, b->big_endian, "uhhb", type, misc, (unsigned)body.size + 8, pc_buffer_view(&body));
    pc_arena_free(body.arena, body.data);
    return offset;
}

static struct pc_bytes sample_id(const struct pc_builder *b, uint64_t time, int pid, int tid) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    if (b->attrs[0].flags & PC_ATTR_SAMPLE_ID_ALL)
        pc_build(&out, b->big_endian, "uuU", pid, tid, time);
    return pc_buffer_view(&out);
}

void pc_builder_comm(struct pc_builder *b, uint64_t time, int pid, int tid, const char *name) {
    pc_builder_record(b, PC_RECORD_COMM, 0, "uuZb", pid, tid, name, sample_id(b, time, pid, tid));
}

void pc_builder_mmap(struct pc_builder *b, uint64_t time, int pid, uint64_t start, uint64_t length,
                     const char *path) {
    pc_builder_record(b, PC_RECORD_MMAP, pid < 0 ? PC_MISC_KERNEL : PC_MISC_USER, "uuUUUZb", pid, pid, start,
                      length, U64(0), path, sample_id(b, time, pid, pid));
}

void pc_builder_fork(struct pc_builder *b, uint64_t time, int pid, int tid, int ppid, int ptid) {
    pc_builder_record(b, PC_RECORD_FORK, 0, "uuuuUb", pid, ppid, tid, ptid, time,
                      sample_id(b, time, pid, tid));
}

size_t pc_builder_sample(struct pc_builder *b, uint64_t time, int pid, int tid, struct pc_bytes chain) {
    struct pc_buffer words = {.arena = pc_test_arena()};
    uint64_t ip = 0;
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t entry = pc_load64(chain.data + at, PC_HOST_BIG_ENDIAN);
        add_number(&words, b->big_endian, entry, 8);
        ip = ip == 0 && entry < UINT64_MAX - 4095 ? entry : ip;
    }
    return pc_builder_record(b, PC_RECORD_SAMPLE, PC_MISC_USER, "UuuUUUb", ip, pid, tid, time, U64(1),
                             U64(chain.size / 8), pc_buffer_view(&words));
}

static void add_attr(const struct pc_builder *b, const struct pc_built_attr *attr, struct pc_buffer *out) {
    uint64_t flags = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        flags |= (attr->flags >> bit & 1) << (b->big_endian ? 63 - bit : bit);
    size_t start = out->size;
    pc_build(out, b->big_endian, "uuUUUUUUUUUU", attr->type, b->attr_bytes, attr->config, attr->period,
             attr->sample_type, attr->read_format, flags, U64(0), U64(0), U64(0), attr->branch_sample_type,
             attr->regs_user);
    pc_buffer_fill(out, 0, b->attr_bytes);
    out->size = start + b->attr_bytes;
}

static void add_stream(const struct pc_builder *b, struct pc_buffer *out) {
    pc_build(out, b->big_endian, "U", U64(16));
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++)
        if (b->features[bit].data)
            pc_build(out, b->big_endian, "uhhUb", PC_RECORD_FEATURE, 0, 16 + (unsigned)b->features[bit].size,
                     U64(bit), b->features[bit]);
    for (size_t i = 0; i < b->attr_count; i++) {
        pc_build(out, b->big_endian, "uhh", PC_RECORD_ATTR, 0, 16 + b->attr_bytes);
        add_attr(b, &b->attrs[i], out);
        pc_build(out, b->big_endian, "U", b->attrs[i].id);
    }
    pc_buffer_bytes(out, pc_buffer_view(&b->data));
}

static void add_file(const struct pc_builder *b, struct pc_buffer *out) {
    uint64_t attrs_at = 104 + 8 * b->attr_count, attrs_size = (b->attr_bytes + U64(16)) * b->attr_count;
    uint64_t bits[4] = {0}, features_at = attrs_at + attrs_size + b->data.size;
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++) {
        bits[bit / 64] |= U64(b->features[bit].data != NULL) << bit % 64;
        features_at += b->features[bit].data ? 16 : 0;
    }
    pc_build(out, b->big_endian, "UUUUUUUUUUUU", U64(104), b->attr_bytes + U64(16), attrs_at, attrs_size,
             attrs_at + attrs_size, U64(b->data.size), U64(0), U64(0), bits[0], bits[1], bits[2], bits[3]);
    for (size_t i = 0; i < b->attr_count; i++)
        pc_build(out, b->big_endian, "U", b->attrs[i].id);
    for (size_t i = 0; i < b->attr_count; i++) {
        add_attr(b, &b->attrs[i], out);
        pc_build(out, b->big_endian, "UU", U64(104 + 8 * i), U64(b->attrs[i].id ? 8 : 0));
    }
    pc_buffer_bytes(out, pc_buffer_view(&b->data));
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; features_at += b->features[bit++].size)
        if (b->features[bit].data)
            pc_build(out, b->big_endian, "UU", features_at, U64(b->features[bit].size));
    for (unsigned bit = 0; bit < PC_FEATURE_BITS; bit++)
        pc_buffer_bytes(out, b->features[bit]);
}

struct pc_bytes pc_builder_finish(const struct pc_builder *b) {
    struct pc_buffer out = {.arena = pc_test_arena()};
    pc_buffer_str(&out, b->big_endian ? "2ELIFREP" : "PERFILE2");
    (b->pipe ? add_stream : add_file)(b, &out);
    return pc_buffer_view(&out);
}

struct pc_test_result pc_builder_samples(const struct pc_builder *b, const char *format) {
    return pc_test_samples((struct pc_options){.from = format, .raw = true, .no_files = true},
                           pc_builder_finish(b));
}
