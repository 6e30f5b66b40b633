// Folded stacks, the input of flamegraph.pl and many other tools. Each line is a stack from its root, and a
// count:
//
//     main;parse;read_token 31
//
// There is no escaping, no header and no unit. docs/formats/text.md has the rules that we follow.
#pragma once

#include "core/model/format.h"

enum pc_match pc_folded_probe(struct pc_bytes head);
void pc_folded_read(struct pc_feed *feed, struct pc_source *source);
void pc_folded_write(struct pc_job *job, struct pc_sink *sink);
