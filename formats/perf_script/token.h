// Tokens of a line: the runs of bytes between blanks. They can be walked in either direction, because a
// header is parsed outwards from its middle.
#pragma once

#include "formats/text/lines.h"

/** Empty beyond either end of the line. */
struct pc_token {
    struct pc_bytes line;
    size_t start, end;
};

/** perf prints an address 16 wide, after a blank. */
enum { PC_ADDRESS_DIGITS = 16, PC_ADDRESS_SPAN = 17 };

static inline struct pc_bytes pc_token_text(struct pc_token token) {
    return pc_bytes_of(token.line.data + token.start, token.end - token.start);
}

static inline bool pc_token_exists(struct pc_token token) {
    return token.end > token.start;
}

static inline struct pc_token pc_token_next(struct pc_token token) {
    token.start = token.end;
    while (token.start < token.line.size && pc_is_blank(token.line.data[token.start]))
        token.start++;
    token.end = token.start;
    while (token.end < token.line.size && !pc_is_blank(token.line.data[token.end]))
        token.end++;
    return token;
}

static inline struct pc_token pc_token_previous(struct pc_token token) {
    token.end = token.start;
    while (token.end > 0 && pc_is_blank(token.line.data[token.end - 1]))
        token.end--;
    token.start = token.end;
    while (token.start > 0 && !pc_is_blank(token.line.data[token.start - 1]))
        token.start--;
    return token;
}

static inline struct pc_token pc_token_first(struct pc_bytes line) {
    return pc_token_next((struct pc_token){.line = line});
}

/** Its length with the blanks before it. perf's fixed widths tell fields apart where nothing else does. */
static inline size_t pc_token_span(struct pc_token token) {
    return token.end - pc_token_previous(token).end;
}
