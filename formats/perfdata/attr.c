#include "formats/perfdata/attr.h"

#include "core/model/counter.h"

static uint64_t reverse_bits(uint64_t bits) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < 64; i++)
        reversed |= (bits >> i & 1) << (63 - i);
    return reversed;
}

static uint8_t place(struct pc_sample_layout *layout, uint64_t present) {
    if (!present)
        return 0;
    layout->fixed_bytes += 8;
    return (uint8_t)(layout->fixed_bytes - 8);
}

static struct pc_sample_layout lay_out(uint64_t fields) {
    struct pc_sample_layout layout = {.fixed_bytes = PC_RECORD_HEADER_BYTES};
    uint8_t identifier = place(&layout, fields & PC_FIELD_IDENTIFIER);
    layout.ip = place(&layout, fields & PC_FIELD_IP);
    layout.tid = place(&layout, fields & PC_FIELD_TID);
    layout.time = place(&layout, fields & PC_FIELD_TIME);
    layout.addr = place(&layout, fields & PC_FIELD_ADDR);
    layout.id = place(&layout, fields & PC_FIELD_ID);
    layout.stream_id = place(&layout, fields & PC_FIELD_STREAM_ID);
    layout.cpu = place(&layout, fields & PC_FIELD_CPU);
    layout.period = place(&layout, fields & PC_FIELD_PERIOD);
    if (identifier)
        layout.id = identifier;
    return layout;
}

/** With a frequency, the kernel changes the period as it goes, so only the samples can tell it. But a clock
 * gets a fixed one (perf_swevent_init_hrtimer in Linux's kernel/events/core.c). */
static void set_implied_period(struct pc_wire_attr *attr) {
    enum { NS_PER_SECOND = 1000000000 };
    if (!(attr->flags & PC_ATTR_FREQ)) {
        attr->implied_period = attr->interval;
    } else if (pc_counter_is_clock(attr->type, attr->config) && attr->interval) {
        attr->implied_period = NS_PER_SECOND / attr->interval;
    } else {
        attr->implied_period = 1;
        attr->lacks_periods = !(attr->sample_type & (PC_FIELD_PERIOD | PC_FIELD_READ));
    }
}

struct pc_wire_attr pc_wire_attr_parse(struct pc_bytes stored, bool big_endian) {
    uint8_t known[104] = {0};
    if (stored.size)
        memcpy(known, stored.data, PC_MIN(stored.size, sizeof known));
    struct pc_wire_attr attr = {
        .stored = stored,
        .type = pc_load32(known, big_endian),
        .config = pc_load64(known + 8, big_endian),
        .interval = pc_load64(known + 16, big_endian),
        .sample_type = pc_load64(known + 24, big_endian),
        .read_format = pc_load64(known + 32, big_endian),
        .flags = pc_load64(known + 40, big_endian),
        .bp_type = pc_load32(known + 52, big_endian),
        .bp_addr = pc_load64(known + 56, big_endian),
        .branch_sample_type = pc_load64(known + 72, big_endian),
        .sample_regs_user = pc_load64(known + 80, big_endian),
        .sample_stack_user = pc_load32(known + 88, big_endian),
        .clockid = (int32_t)pc_load32(known + 92, big_endian),
        .sample_regs_intr = pc_load64(known + 96, big_endian),
    };
    if (big_endian) // They are C bit-fields.
        attr.flags = reverse_bits(attr.flags);
    attr.layout = lay_out(attr.sample_type);
    set_implied_period(&attr);
    uint64_t in_sample_id =
        PC_FIELD_TID | PC_FIELD_TIME | PC_FIELD_ID | PC_FIELD_STREAM_ID | PC_FIELD_CPU | PC_FIELD_IDENTIFIER;
    if (attr.flags & PC_ATTR_SAMPLE_ID_ALL)
        attr.sample_id_bytes = (uint8_t)(8 * pc_bit_count(attr.sample_type & in_sample_id));
    return attr;
}

bool pc_wire_attr_is_never_sampled(const struct pc_wire_attr *attr) {
    enum { DUMMY = 9 };
    // For --add-counter, simpleperf sets the period 2^62 (EventSelectionSet::AddCounters in its
    // event_selection_set.cpp), and hiperf the largest there is (PerfEvents::AddCounters in its
    // perf_events.cpp).
    bool is_counter =
        attr->read_format & PC_READ_GROUP && !(attr->flags & PC_ATTR_FREQ) && attr->interval >> 62;
    return is_counter || (attr->type == PC_ATTR_SOFTWARE && attr->config == DUMMY);
}
