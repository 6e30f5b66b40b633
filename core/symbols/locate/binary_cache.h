// The binaries and the --symdir indexes that have been loaded, so that what many inputs need is read once.
//
// A cache outlives jobs, failed ones too, and converters on several threads may share it. A job borrows an
// entry by a key, and gives it back when its input ends. The key of a binary holds the identity of its files,
// so a file that was rebuilt is simply another entry. Entries that nobody has borrowed are dropped, the
// oldest first, to make room.
#pragma once

#include "core/symbols/locate/scratch_file.h"

struct pc_binary_cache;

/** The cache has one owner at first. `ctx` fails if memory is short, and is not kept. */
struct pc_binary_cache *pc_binary_cache_create(struct pc_context *ctx);
/** Adds an owner, and returns the cache. */
struct pc_binary_cache *pc_binary_cache_retain(struct pc_binary_cache *cache);
/** Takes an owner away. The last one frees the cache. */
void pc_binary_cache_destroy(struct pc_binary_cache *cache);
/** By default each input checks whether the files under a --symdir have changed. After this call, only the
 * files that it uses are checked. That suits a batch whose inputs were all asked for before it began. */
void pc_binary_cache_assume_unchanged(struct pc_binary_cache *cache);
/** Whether it holds nothing, and has only one owner. `cache` may be NULL, as for the next. */
bool pc_binary_cache_is_fresh(struct pc_binary_cache *cache);
/** Drops entries that nobody has borrowed, until they take no more than that. */
void pc_binary_cache_trim(struct pc_binary_cache *cache, uint64_t most_bytes);

/* ---- For loans.c ---- */

struct pc_cache_kind {
    /** NULL if the context failed. */
    void *(*create)(struct pc_context *ctx, const void *argument, struct pc_scratch_file *scratch);
    size_t (*bytes)(void *item);
    void (*destroy)(void *item);
};

struct pc_cache_entry;

/** Around the work on one input. In between, the scratch file and all that is in it stay. */
struct pc_scratch_file *pc_binary_cache_enter(struct pc_binary_cache *cache);
void pc_binary_cache_leave(struct pc_binary_cache *cache, const struct pc_limits *limits);
bool pc_binary_cache_checks_files(struct pc_binary_cache *cache);

/** Finds the entry, or makes its item from `argument`. NULL if the context failed. */
struct pc_cache_entry *pc_binary_cache_borrow(struct pc_binary_cache *cache, struct pc_context *ctx,
                                              const struct pc_cache_kind *kind, struct pc_bytes key,
                                              const void *argument);
void *pc_cache_entry_item(const struct pc_cache_entry *entry);
/** No later job gets the entry. Those that have it keep it until they give it back. */
void pc_binary_cache_withdraw(struct pc_binary_cache *cache, struct pc_cache_entry *entry);
void pc_binary_cache_give_back(struct pc_binary_cache *cache, struct pc_cache_entry *entry);
