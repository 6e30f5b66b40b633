// The names of Java methods, as profilers print them.
//
//     a.b.c  void a.b.c(int)     simpleperf, for interpreted and for compiled code
//     La/b;::c  a/b:::c_[j]      a JVM's perf map, and stacks that were folded from one
//     a/b.c_[j]                  async-profiler
#pragma once

#include "core/base/buffer.h"

/** "a.B.c" of "void a.B.c(int, long)"; a name without arguments stays as it is. */
struct pc_bytes pc_java_method_name(struct pc_bytes signature);

struct pc_java_name {
    struct pc_bytes class; // With dots between its packages.
    struct pc_bytes method;
    struct pc_bytes annotation; // Such as "_[j]"; or empty.
};

/** False if the name has no class. The parts point into `name` or `scratch`. */
bool pc_java_name_parse(struct pc_bytes name, struct pc_buffer *scratch, struct pc_java_name *out);
/** Parts "a.B.c" at its last dot. The class is empty if there is none. */
struct pc_java_name pc_java_name_split(struct pc_bytes name);
