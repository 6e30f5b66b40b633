// The framing of an .htrace: sections with a header of 1024 bytes, some of which hold the plugins' messages.
// docs/formats/htrace.md has the layout. The source has to be seekable. Damage goes into `report`, unless
// that is NULL.
#pragma once

#include "core/model/format.h"

#define PC_HTRACE_MAGIC "OHOSPROF"

enum { PC_HTRACE_MESSAGES = 0, PC_HTRACE_HIPERF = 1, PC_HTRACE_PLUGIN_NAME_BYTES = 128 };

struct pc_htrace_section {
    uint64_t offset, size; // Of as much of the payload as the file has.
    uint32_t type;
    bool is_cut;
    char plugin[PC_HTRACE_PLUGIN_NAME_BYTES + 1];
};

/** Goes to the payload of the section after `*section`, which is all zero at first. False at the end. */
bool pc_htrace_next_section(struct pc_source *source, struct pc_report *report,
                            struct pc_htrace_section *section);

/** Valid until the source is read again. */
struct pc_htrace_message {
    uint64_t offset;
    struct pc_bytes plugin, data;
};

/** False at the end of the section, and for one of another type. */
bool pc_htrace_next_message(struct pc_source *source, struct pc_report *report,
                            const struct pc_htrace_section *section, struct pc_htrace_message *out);
