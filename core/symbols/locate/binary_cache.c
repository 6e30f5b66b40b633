#include "core/symbols/locate/binary_cache.h"

#include "core/base/hash.h"

#include <stdlib.h>

enum { BUCKETS = 1 << 12 };

struct pc_cache_entry {
    const struct pc_cache_kind *kind;
    void *item;
    struct pc_cache_entry **bucket; // NULL once it is withdrawn.
    struct pc_cache_entry *next_in_bucket;
    size_t borrowers;
    struct pc_cache_entry *older, *newer; // While it has no borrowers.
    size_t idle_bytes;
    size_t key_size;
    uint8_t key[];
};

struct pc_binary_cache {
    atomic_size_t owners;
    atomic_bool assumes_unchanged;
    uint64_t seed;
    struct pc_os_mutex lock; // For all that follows.
    size_t inputs;           // That have entered and not left.
    struct pc_scratch_file scratch;
    struct pc_cache_entry *oldest, *newest; // Of those without borrowers.
    _Atomic uint64_t idle_bytes;            // May be read without the lock.
    struct pc_cache_entry *buckets[BUCKETS];
};

static void *allocate(struct pc_context *ctx, size_t bytes) {
    void *block = pc_fault_injected(ctx, PC_FAULT_ALLOC) ? NULL : calloc(1, bytes);
    if (!block)
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
    return block;
}

struct pc_binary_cache *pc_binary_cache_create(struct pc_context *ctx) {
    struct pc_binary_cache *cache = allocate(ctx, sizeof *cache);
    if (!cache)
        return NULL;
    atomic_init(&cache->owners, 1);
    cache->seed = ctx->seed;
    pc_os_mutex_init(&cache->lock);
    pc_scratch_file_init(&cache->scratch);
    return cache;
}

struct pc_binary_cache *pc_binary_cache_retain(struct pc_binary_cache *cache) {
    if (cache)
        atomic_fetch_add(&cache->owners, 1);
    return cache;
}

void pc_binary_cache_assume_unchanged(struct pc_binary_cache *cache) {
    atomic_store(&cache->assumes_unchanged, true);
}

bool pc_binary_cache_is_fresh(struct pc_binary_cache *cache) {
    return !cache || (atomic_load(&cache->owners) == 1 && atomic_load(&cache->idle_bytes) == 0);
}

bool pc_binary_cache_checks_files(struct pc_binary_cache *cache) {
    return !atomic_load(&cache->assumes_unchanged);
}

/* ---- With the lock held ---- */

static void add_to_idle(struct pc_binary_cache *cache, struct pc_cache_entry *entry) {
    entry->older = cache->newest;
    entry->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
    entry->idle_bytes = sizeof *entry + entry->key_size + entry->kind->bytes(entry->item);
    cache->idle_bytes += entry->idle_bytes;
}

static void take_from_idle(struct pc_binary_cache *cache, struct pc_cache_entry *entry) {
    *(entry == cache->oldest ? &cache->oldest : &entry->older->newer) = entry->newer;
    *(entry == cache->newest ? &cache->newest : &entry->newer->older) = entry->older;
    cache->idle_bytes -= entry->idle_bytes;
}

static void take_from_bucket(struct pc_cache_entry *entry) {
    struct pc_cache_entry **link = entry->bucket;
    while (link && *link != entry)
        link = &(*link)->next_in_bucket;
    if (link)
        *link = entry->next_in_bucket;
    entry->bucket = NULL;
}

static void destroy_entry(struct pc_cache_entry *entry) {
    take_from_bucket(entry);
    entry->kind->destroy(entry->item);
    free(entry);
}

static void trim(struct pc_binary_cache *cache, uint64_t most_bytes) {
    while (cache->oldest && cache->idle_bytes > most_bytes) {
        struct pc_cache_entry *entry = cache->oldest;
        take_from_idle(cache, entry);
        destroy_entry(entry);
    }
}

static struct pc_cache_entry *add_entry(struct pc_binary_cache *cache, struct pc_context *ctx,
                                        const struct pc_cache_kind *kind, struct pc_bytes key,
                                        const void *argument) {
    struct pc_cache_entry *entry = allocate(ctx, sizeof *entry + key.size);
    if (!entry || !(entry->item = kind->create(ctx, argument, &cache->scratch))) {
        free(entry);
        return NULL;
    }
    entry->kind = kind;
    entry->key_size = key.size;
    memcpy(entry->key, key.data, key.size);
    return entry;
}

/* ---- Taking the lock ---- */

void pc_binary_cache_destroy(struct pc_binary_cache *cache) {
    if (!cache || atomic_fetch_sub(&cache->owners, 1) > 1)
        return;
    trim(cache, 0);
    pc_scratch_file_deinit(&cache->scratch);
    pc_os_mutex_deinit(&cache->lock);
    free(cache);
}

struct pc_scratch_file *pc_binary_cache_enter(struct pc_binary_cache *cache) {
    pc_os_lock(&cache->lock);
    cache->inputs++;
    pc_os_unlock(&cache->lock);
    return &cache->scratch;
}

// Nothing is ever removed from the scratch file. So once it is half full, the cache starts afresh.
void pc_binary_cache_leave(struct pc_binary_cache *cache, const struct pc_limits *limits) {
    pc_os_lock(&cache->lock);
    if (--cache->inputs == 0 && cache->scratch.size > limits->unpacked_bytes / 2) {
        trim(cache, 0);
        pc_scratch_file_deinit(&cache->scratch);
        pc_scratch_file_init(&cache->scratch);
    }
    pc_os_unlock(&cache->lock);
}

struct pc_cache_entry *pc_binary_cache_borrow(struct pc_binary_cache *cache, struct pc_context *ctx,
                                              const struct pc_cache_kind *kind, struct pc_bytes key,
                                              const void *argument) {
    struct pc_cache_entry **bucket =
        &cache->buckets[pc_hash_bytes(cache->seed, key.data, key.size) % BUCKETS];
    pc_os_lock(&cache->lock);
    struct pc_cache_entry *entry = *bucket;
    while (entry && !(entry->kind == kind && pc_bytes_equal(pc_bytes_of(entry->key, entry->key_size), key)))
        entry = entry->next_in_bucket;
    if (entry && entry->borrowers == 0) {
        take_from_idle(cache, entry);
    } else if (!entry && (entry = add_entry(cache, ctx, kind, key, argument))) {
        entry->bucket = bucket;
        entry->next_in_bucket = *bucket;
        *bucket = entry;
    }
    if (entry)
        entry->borrowers++;
    pc_os_unlock(&cache->lock);
    return entry;
}

void *pc_cache_entry_item(const struct pc_cache_entry *entry) {
    return entry->item;
}

void pc_binary_cache_withdraw(struct pc_binary_cache *cache, struct pc_cache_entry *entry) {
    pc_os_lock(&cache->lock);
    take_from_bucket(entry);
    pc_os_unlock(&cache->lock);
}

void pc_binary_cache_give_back(struct pc_binary_cache *cache, struct pc_cache_entry *entry) {
    pc_os_lock(&cache->lock);
    if (--entry->borrowers == 0 && entry->bucket)
        add_to_idle(cache, entry);
    else if (entry->borrowers == 0)
        destroy_entry(entry);
    pc_os_unlock(&cache->lock);
}

void pc_binary_cache_trim(struct pc_binary_cache *cache, uint64_t most_bytes) {
    if (!cache || atomic_load_explicit(&cache->idle_bytes, memory_order_relaxed) <= most_bytes)
        return;
    pc_os_lock(&cache->lock);
    trim(cache, most_bytes);
    pc_os_unlock(&cache->lock);
}
