// The container that simpleperf's and hiperf's protobuf exports share:
//
//     magic | u16 version | (u32 size, message with one field)... | u32 0
#pragma once

#include "core/model/format.h"

enum { PC_EXPORT_MAGIC_BYTES = 10, PC_EXPORT_VERSION = 1 };

enum pc_match pc_report_proto_probe(struct pc_bytes head, const char *magic);
/** Moves on over the magic and the version. False if the context failed. */
bool pc_report_proto_begin(struct pc_source *source, const char *magic);
/** The next message, valid until the next call, and its offset. Damage goes into the report, and is
 *  stepped over. False at the end, or if the context failed. */
bool pc_report_proto_next(struct pc_report *report, struct pc_source *source, struct pc_bytes *out,
                          uint64_t *offset_out);
