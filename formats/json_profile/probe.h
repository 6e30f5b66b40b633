// Tells the profiles in JSON from each other, and from other JSON, by the keys at the start of a file.
//
// The start may show only one of the top-level members, since each can be megabytes and they come in any
// order. So a sign is a top-level key together with a key somewhere within its value: "nodes" alone could be
// any graph, but "callFrame" within "nodes" is V8's.
#pragma once

#include "core/model/format.h"

struct pc_json_sign {
    const char *outer; // A top-level key.
    const char *inner; // A key at any depth within its value, or the value itself; NULL if any will do.
    enum pc_match match;
};

/** The best match among the signs that `head` has. */
enum pc_match pc_json_probe(struct pc_bytes head, const struct pc_json_sign *signs, size_t count);
