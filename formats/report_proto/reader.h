// Reads the protobuf exports of simpleperf (`report-sample --protobuf`) and hiperf (`report --proto`).
//
// They differ only in their messages. A format's decoder puts each message into a `pc_export`, and at the end
// of the file the samples are given their names and fed to the stream in time order.
#pragma once

#include "formats/report_proto/export.h"

struct pc_export_dialect {
    const char *magic;
    const char *recorder;
    const ProtobufCMessageDescriptor *record;
    /** Returns false for a record of an unknown kind. */
    bool (*decode)(struct pc_export *content, const void *record);
};

void pc_report_proto_read(struct pc_feed *feed, struct pc_source *source,
                          const struct pc_export_dialect *dialect);
