// The mapping files of ProGuard and R8, which give obfuscated Java its original names back.
//
//     shop.Basket -> a.b:
//         1:3:int total():10:12 -> c
//         4:4:int shop.Item.price():7:7 -> c      inlined into the method of the next line
//         4:4:void clear(int):21 -> c
//
// Several methods may have one obfuscated name, and only the lines 1:3 and 4:4 tell them apart. Most frames
// have no line. Those get all candidates in one name, shop.Basket.total|clear, and never one by chance.
//
// An app's mapping can have millions of lines, of which a profile needs few. So a file is only indexed by
// class when it is added, and a class's methods are read when one of them is first asked for.
#pragma once

#include "core/base/buffer.h"
#include "core/io/source.h"

struct pc_proguard;

/** With `as_simpleperf`, lines are not used and the last candidate wins. NULL if the context failed. */
struct pc_proguard *pc_proguard_create(struct pc_context *ctx, bool as_simpleperf);
void pc_proguard_destroy(struct pc_proguard *proguard);

/** Returns how many classes the file maps. A later file wins. A file of which no line is understood fails the
 *  context. It stays open, so the name and memory of `input` must outlive `proguard`. */
size_t pc_proguard_add(struct pc_proguard *proguard, const struct pc_input *input);

/** Appends the original of a name in any form of java_names.h. False if its class is not mapped. `line` is 0
 *  if unknown, and becomes the original line, or 0 if several are possible. */
bool pc_proguard_restore(struct pc_proguard *proguard, struct pc_bytes name, uint32_t *line,
                         struct pc_buffer *out);
