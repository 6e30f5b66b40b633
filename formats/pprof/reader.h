// Reads pprof's protobuf, whose layout is in docs/formats/pprof.md. The source has taken off any gzip.
#pragma once

#include "core/model/format.h"

enum pc_match pc_pprof_probe(struct pc_bytes head);
void pc_pprof_read(struct pc_feed *feed, struct pc_source *source);
