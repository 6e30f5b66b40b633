// The maps that bpftrace prints when it ends, of which we read those that have a stack in their key:
//
//     @[
//         read_order+12
//         main+7
//     , shop]: 30
//
// That is an entry of `@[ustack, comm] = count()`. A stack is printed from its leaf, on indented lines, in
// the middle of the key (BPFtrace::get_stack in bpftrace.cpp). An empty stack is printed as nothing at all.
#pragma once

#include "core/model/format.h"

enum pc_match pc_bpftrace_probe(struct pc_bytes head);
void pc_bpftrace_read(struct pc_feed *feed, struct pc_source *source);
