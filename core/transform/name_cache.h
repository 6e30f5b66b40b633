// The nameCache.json of an ArkTS release build, in which the obfuscator notes each name that it changed.
//
//     {"entry/src/main/ets/pages/Basket.ets": {"IdentifierCache": {"#addTax:1:4": "g", "addTax#price": "o"},
//                                              "MemberMethodCache": {"total:15:20": "q"},
//                                              "obfName": "entry/src/main/ets/a/b.ets"},
//      "entryPackageInfo": "entry|1.0.0",
//      "PropertyCache": {"onPress": "t"}}
//
// An identifier follows its scopes, each ended by #. A function also has its first and last line in the
// source (convertLineBasedOnSourceMap in arkguard's ArkObfuscator.ts, of OpenHarmony's
// arkcompiler_ets_frontend). Short names are used again in other scopes, so it takes the original line to
// tell such functions apart. Without it, a frame gets all candidates in one name, as with ProGuard.
#pragma once

#include "core/base/buffer.h"
#include "core/transform/source_map.h"

/** That of one module of an app. */
struct pc_name_cache {
    struct pc_arena *arena;
    struct pc_strings strings;
    uint32_t module;                      // String; 0 if it does not say.
    struct pc_map files;                  // From (path, kind of path) to the string of the original path.
    PC_VEC(struct pc_renaming) renamings; // Row 0 is "none".
    struct pc_map last_renaming;          // From (obfuscated name, file or 0 for a property).
    pc_u32_vec chosen;
    pc_u32_vec last_written; // By string: the number of the last name that had it.
    uint32_t name_count;
};

/** A file that is no name cache fails the context. */
void pc_name_cache_read(struct pc_name_cache *cache, struct pc_arena *arena, const struct pc_input *input);

/** Finds the file of a frame: `compiled` is the path that the frame gives, and `source` the one that a source
 *  map has made of it, or the same. Returns 0 if the cache does not have it. */
uint32_t pc_name_cache_find_file(const struct pc_name_cache *cache, struct pc_bytes compiled,
                                 struct pc_bytes source);
/** Its path in the source. */
struct pc_bytes pc_name_cache_path(const struct pc_name_cache *cache, uint32_t file);
/** Appends the original name of a function of that file. `line` is in the source, or 0. False if the name is
 *  not in the cache. */
bool pc_name_cache_restore(struct pc_name_cache *cache, uint32_t file, struct pc_bytes name, uint32_t line,
                           struct pc_buffer *out);
