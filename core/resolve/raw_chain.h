// A call chain as a worker has counted it: a list of its sites (sites.h), from the leaf's caller to the root.
//
// These lists are most of a segment's memory, so a site takes three bytes for as long as that is enough.
#pragma once

#include "core/base/bytes.h"

struct pc_raw_chain {
    const uint8_t *sites; // Little-endian, and followed by a spare byte.
    uint32_t depth;
    uint8_t site_bytes;
    bool is_kept; // Its sites are not among the worker's `chain_sites`.
};

/** For sites below `site_count`. */
static inline uint8_t pc_site_bytes(size_t site_count) {
    return site_count <= 1 << 24 ? 3 : 4;
}

static inline size_t pc_packed_sites_size(size_t count, uint8_t site_bytes) {
    return count * site_bytes + 1;
}

static inline void pc_pack_sites(uint8_t *to, const uint32_t *sites, size_t count, uint8_t site_bytes) {
    for (size_t i = 0; i < count; i++)
        pc_store_le32(to + i * site_bytes, sites[i]);
}

static inline uint32_t pc_raw_chain_site(struct pc_raw_chain chain, size_t index) {
    return pc_load_le32(chain.sites + index * chain.site_bytes) & UINT32_MAX >> (32 - 8 * chain.site_bytes);
}
