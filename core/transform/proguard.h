// The mapping files of ProGuard and R8. A file is only indexed by class when it is added; a class's
// methods are read when one of them is first asked for, since a profile touches few of them.
#pragma once

#include "core/base/buffer.h"
#include "core/io/source.h"

struct pc_proguard;

/** NULL if the context failed. */
struct pc_proguard *pc_proguard_create(struct pc_context *ctx);
void pc_proguard_destroy(struct pc_proguard *proguard);

/** Returns how many classes the file maps. It stays open, so `input` must outlive `proguard`. */
size_t pc_proguard_add(struct pc_proguard *proguard, const struct pc_input *input);

/** Appends the original name of "package.Class.method". False if its class is not mapped. */
bool pc_proguard_restore(struct pc_proguard *proguard, struct pc_bytes name, struct pc_buffer *out);

/** "a.B.c" of "void a.B.c(int, long)"; a name without arguments stays as it is. */
struct pc_bytes pc_java_method_name(struct pc_bytes signature);
