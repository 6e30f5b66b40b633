#include "formats/perfdata/dump/records.h"

#include "formats/perfdata/dump/metadata.h"
#include "formats/perfdata/names.h"

struct pc_described_tracepoint {
    const char *format;
    struct pc_tracepoint parsed;
};

/* ---- Samples ---- */

static void describe_tracepoint(struct pc_describer *d, const struct pc_wire_sample *sample) {
    const struct pc_container *container = d->reader->container;
    const struct pc_wire_attr *attr = &container->attrs.at[sample->attr];
    const struct pc_tracing_event *event =
        attr->type == PC_ATTR_TRACEPOINT ? pc_tracing_find(&d->reader->tracing, attr->config) : NULL;
    if (!event || !PC_VEC_COVER(&d->arena, &d->tracepoints, sample->attr))
        return;
    struct pc_described_tracepoint *known = &d->tracepoints.at[sample->attr];
    if (known->format != event->format)
        pc_tracepoint_parse(&d->arena, pc_bytes_str(event->format), &known->parsed);
    known->format = event->format;
    pc_json_open(&d->json, "fields", '{');
    for (size_t i = 0; i < known->parsed.fields.count; i++) {
        d->text.size = 0;
        pc_tracepoint_value(&known->parsed.fields.at[i], sample->raw, container->header.big_endian, &d->text);
        pc_json_bytes(&d->json, known->parsed.fields.at[i].name, pc_buffer_view(&d->text));
    }
    pc_json_close(&d->json, '}');
}

static void describe_reads(struct pc_describer *d, const struct pc_wire_sample *sample) {
    const struct pc_container *container = d->reader->container;
    pc_json_open(&d->json, "read", '[');
    for (size_t i = 0, count = pc_read_count(&container->attrs.at[sample->attr], sample->read); i < count;
         i++) {
        struct pc_read_value read = pc_read_value(container, sample, i);
        pc_json_open(&d->json, NULL, '{');
        pc_json_uint(&d->json, "id", read.id);
        pc_json_uint(&d->json, "value", read.value);
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static void describe_branches(struct pc_describer *d, struct pc_bytes branches) {
    pc_json_open(&d->json, "branches", '[');
    for (struct pc_cursor c = pc_container_cursor(d->reader->container, branches); c.left;) {
        pc_json_open(&d->json, NULL, '{');
        pc_describe_layout(d, &c, "from:X to:X flags:X");
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static void describe_later_fields(struct pc_describer *d, const struct pc_wire_attr *attr,
                                  struct pc_bytes later) {
    static const struct {
        uint32_t fields;
        const char *layout;
    } order[] = {{PC_FIELD_WEIGHT | PC_FIELD_WEIGHT_STRUCT, "weight:U"},
                 {PC_FIELD_DATA_SRC, "data_src:X"},
                 {PC_FIELD_TRANSACTION, "transaction:X"},
                 {PC_FIELD_REGS_INTR, NULL},
                 {PC_FIELD_PHYS_ADDR, "phys_addr:X"},
                 {PC_FIELD_CGROUP, "cgroup:U"},
                 {PC_FIELD_DATA_PAGE_SIZE, "data_page_size:U"},
                 {PC_FIELD_CODE_PAGE_SIZE, "code_page_size:U"},
                 {PC_FIELD_AUX, "-:U aux:b"}};
    struct pc_cursor c = pc_container_cursor(d->reader->container, later);
    for (size_t i = 0; i < PC_COUNT(order); i++) {
        if (attr->sample_type & order[i].fields && order[i].layout)
            pc_describe_layout(d, &c, order[i].layout);
        else if (attr->sample_type & order[i].fields && pc_cursor_u64(&c))
            pc_describe_words(d, "regs_intr", pc_cursor_array(&c, pc_bit_count(attr->sample_regs_intr), 8));
    }
}

static void describe_sample(struct pc_describer *d, const struct pc_record *record) {
    const struct pc_wire_sample *s = &d->reader->records.sample;
    const struct pc_wire_attr *attr = &d->reader->container->attrs.at[s->attr];
    struct pc_json *json = &d->json;
    if (!s->unknown_id)
        pc_json_uint(json, "attr", s->attr);
    const struct {
        uint8_t at;
        const char *layout;
    } fixed[] = {{attr->layout.ip, "ip:X"},     {attr->layout.tid, "pid:i tid:i"},
                 {attr->layout.time, "time:U"}, {attr->layout.addr, "addr:X"},
                 {attr->layout.id, "id:U"},     {attr->layout.stream_id, "stream_id:U"},
                 {attr->layout.cpu, "cpu:u"},   {attr->layout.period, "period:U"}};
    for (size_t i = 0; i < PC_COUNT(fixed); i++) {
        struct pc_cursor c =
            pc_container_cursor(d->reader->container, pc_bytes_after(record->bytes, fixed[i].at));
        if (fixed[i].at)
            pc_describe_layout(d, &c, fixed[i].layout);
    }
    describe_later_fields(d, attr, s->later);
    if (s->raw.size) {
        describe_tracepoint(d, s);
        pc_describe_hex(d, "raw", s->raw);
    }
    if (attr->sample_type & PC_FIELD_STACK_USER)
        pc_json_uint(json, "stack_bytes", s->stack.size);
    if (s->used_bytes < record->bytes.size)
        pc_describe_hex(d, "rest", pc_bytes_after(record->bytes, s->used_bytes));
    if (s->read.size)
        describe_reads(d, s);
    if (attr->sample_type & PC_FIELD_CALLCHAIN)
        pc_describe_words(d, "callchain", s->chain);
    if (s->branches.size)
        describe_branches(d, s->branches);
    if (s->branch_counters.size)
        pc_describe_words(d, "branch_counters", s->branch_counters);
    if (s->abi) {
        pc_json_uint(json, "abi", s->abi);
        pc_describe_words(d, "regs_user", s->regs);
    }
    if (s->servers.size)
        pc_describe_words(d, "server_pids", s->servers);
}

/* ---- The others ---- */

static const char *layout_of(const struct pc_container *container, const struct pc_record *record) {
    static const struct {
        uint32_t type;
        const char *layout;
    } layouts[] = {
        {PC_RECORD_MMAP, "pid:i tid:i start:X length:X pgoff:X path:z"},
        {PC_RECORD_LOST, "id:U lost:U"},
        {PC_RECORD_COMM, "pid:i tid:i comm:z"},
        {PC_RECORD_EXIT, "pid:i ppid:i tid:i ptid:i time:U"},
        {PC_RECORD_THROTTLE, "time:U id:U stream_id:U"},
        {PC_RECORD_UNTHROTTLE, "time:U id:U stream_id:U"},
        {PC_RECORD_FORK, "pid:i ppid:i tid:i ptid:i time:U"},
        {PC_RECORD_READ, "pid:i tid:i values:R"},
        {PC_RECORD_MMAP2,
         "pid:i tid:i start:X length:X pgoff:X major:u minor:u inode:U generation:U prot:x flags:x path:z"},
        {PC_RECORD_AUX, "aux_offset:U aux_size:U flags:X"},
        {PC_RECORD_ITRACE_START, "pid:i tid:i"},
        {PC_RECORD_LOST_SAMPLES, "lost:U"},
        {PC_RECORD_SWITCH_CPU_WIDE, "other_pid:i other_tid:i"},
        {PC_RECORD_NAMESPACES, "pid:i tid:i namespaces:8[ device:U inode:U"},
        {PC_RECORD_KSYMBOL, "address:X length:u kind:h flags:h symbol:z"},
        {PC_RECORD_BPF_EVENT, "kind:h flags:h id:u tag:b"},
        {PC_RECORD_CGROUP, "id:U path:z"},
        {PC_RECORD_TEXT_POKE, "address:X old_length:h new_length:h bytes:b"},
        {PC_RECORD_AUX_OUTPUT_HW_ID, "hw_id:U"},
        {PC_RECORD_CALLCHAIN_DEFERRED, "cookie:X callchain:A"},
        {PC_RECORD_EVENT_TYPE, "config:U event:z"},
        {PC_RECORD_ID_INDEX, "entries:8[ id:U index:U cpu:X tid:X"},
        {PC_RECORD_AUXTRACE_INFO, "kind:u -:u values:R"},
        {PC_RECORD_AUXTRACE, "aux_size:U aux_offset:U reference:X index:u tid:i cpu:i"},
        {PC_RECORD_EVENT_UPDATE, "kind:U id:U"},
        {PC_RECORD_TIME_CONV, "shift:U mult:U zero:U"},
        {PC_RECORD_KERNEL_SYMBOL, "kallsyms:s -:z"},
        {PC_RECORD_EVENT_ID, "entries:8[ attr:U id:U"},
        {PC_RECORD_CALLCHAIN, "pid:i tid:i kind:U time:U depth:U ips_then_sps:R"},
        {PC_RECORD_UNWINDING_RESULT, "time:U took_ns:U error:U error_address:X stack_start:X stack_end:X"},
        {PC_RECORD_DEBUG, "time:U text:z"},
    };
    for (size_t i = 0; i < PC_COUNT(layouts) && *pc_record_name(container->dialect, record->type); i++)
        if (layouts[i].type == record->type)
            return layouts[i].layout;
    return "";
}

/** The records that carry what a file has as a feature. False for any other. */
static bool describe_as_feature(struct pc_describer *d, const struct pc_record *record,
                                struct pc_cursor body) {
    struct pc_feature_section feature = {.bit = PC_FEATURE_TRACING_DATA, .data = record->payload};
    if (record->type == PC_RECORD_BUILD_ID) {
        feature = (struct pc_feature_section){.bit = PC_FEATURE_BUILD_ID, .data = record->bytes};
    } else if (record->type == PC_RECORD_FEATURE) {
        uint64_t bit = pc_cursor_u64(&body);
        pc_json_uint(&d->json, "feature", bit);
        pc_json_string(&d->json, "feature_name", pc_feature_name(d->reader->container->dialect, bit));
        feature = (struct pc_feature_section){.bit = (uint32_t)PC_MIN(bit, PC_FEATURE_BITS),
                                              .data = pc_cursor_bytes(&body, body.left)};
    } else if (record->type != PC_RECORD_TRACING_DATA && record->type != PC_RECORD_WIDE_TRACING_DATA) {
        return false;
    } else if (feature.data.size == 0) { // simpleperf has it inside the record.
        feature.data = pc_cursor_bytes(&body, pc_cursor_u32(&body));
    }
    if (feature.bit == PC_FEATURE_TRACING_DATA) // For the samples that follow.
        pc_tracing_add(&d->reader->arena, &d->reader->tracing, feature.data);
    pc_describe_feature(d, &feature);
    return true;
}

static void describe_sample_id(struct pc_describer *d, struct pc_sample_id id) {
    pc_json_open(&d->json, "sample_id", '{');
    pc_json_uint(&d->json, "attr", id.attr);
    pc_json_int(&d->json, "sample_pid", id.pid);
    pc_json_int(&d->json, "sample_tid", id.tid);
    pc_json_uint(&d->json, "sample_time", id.time);
    pc_json_int(&d->json, "sample_cpu", id.cpu);
    pc_json_close(&d->json, '}');
}

void pc_describe_record(struct pc_describer *describer, const struct pc_record *record) {
    const struct pc_container *container = describer->reader->container;
    struct pc_cursor body = pc_record_body(container, record);
    if (record->type == PC_RECORD_SAMPLE) {
        describe_sample(describer, record);
        return;
    }
    if (record->type == PC_RECORD_ATTR && container->header.pipe) {
        pc_describe_attr(describer, &container->attrs.at[container->attrs.count - 1]);
        return;
    }
    if (describe_as_feature(describer, record, body))
        return;
    bool is_kernels = record->type < PC_RECORD_ATTR && *pc_record_name(container->dialect, record->type);
    struct pc_sample_id id =
        is_kernels ? pc_sample_id_parse(container, record->bytes) : (struct pc_sample_id){0};
    body.left -= id.bytes;
    if (record->type == PC_RECORD_MMAP2 && record->misc & PC_MISC_MMAP_BUILD_ID) {
        pc_describe_layout(describer, &body, "pid:i tid:i start:X length:X pgoff:X");
        uint8_t length = pc_cursor_u8(&body);
        struct pc_bytes stored = pc_bytes_after(pc_cursor_bytes(&body, 3 + PC_BUILD_ID_BYTES), 3);
        pc_describe_hex(describer, "build_id", pc_bytes_first(stored, length));
        pc_describe_layout(describer, &body, "prot:x flags:x path:z");
    } else {
        pc_describe_layout(describer, &body, layout_of(container, record));
    }
    if (body.left)
        pc_describe_layout(describer, &body, "data:b");
    if (id.bytes)
        describe_sample_id(describer, id);
}
