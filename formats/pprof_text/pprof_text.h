// The profiles in text that came before pprof's protobuf, and that pprof still opens. Go serves them at
// /debug/pprof/NAME?debug=1, and gperftools' heap profiler writes nothing else.
//
//     goroutine profile: total 7
//     7 @ 0x47dc2e 0x4d9cb5
//     #   0x4d9cb4   main.wait+0x14   shop/main.go:24
//
// A first line tells the kind. Each sample is a few numbers and the addresses of a stack, from its leaf. A
// copy of /proc/self/maps may follow. Values and addresses come out as in pprof's profile/legacy_profile.go.
// pprof takes the lines with "#" for comments, and needs the binary for names. We take the names from them.
#pragma once

#include "core/model/format.h"

enum pc_match pc_pprof_text_probe(struct pc_bytes head);
void pc_pprof_text_read(struct pc_feed *feed, struct pc_source *source);
