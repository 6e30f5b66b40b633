// Parses frames: `address [symbol[+0xoffset]] [(module)]`. Both the symbol and the module may hold spaces and
// parentheses, so the module is found from the end of the line, by the parenthesis that matches the last.
#include "formats/perf_script/syntax.h"

#include "core/base/text.h"
#include "formats/perf_script/token.h"

static bool is_hex_digit(uint8_t byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f');
}

static struct pc_bytes without_hex_suffix(struct pc_bytes text) {
    while (text.size > 0 && is_hex_digit(text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool parse_address(struct pc_token token, uint64_t *out) {
    struct pc_bytes text = pc_token_text(token);
    return text.size <= PC_ADDRESS_DIGITS && without_hex_suffix(text).size == 0 &&
           pc_text_number(text, 16, out);
}

static bool is_address_field(struct pc_token token) {
    uint64_t address;
    return parse_address(token, &address) && pc_token_span(token) >= PC_ADDRESS_SPAN;
}

static bool is_unknown(struct pc_bytes name) {
    return pc_bytes_is(name, "[unknown]") || pc_bytes_is(name, "unknown");
}

/** The index of the parenthesis that opens the module, or 0 if there is none. `text` follows the address. */
static size_t find_module(struct pc_bytes text) {
    if (!pc_bytes_ends(text, ")"))
        return 0;
    size_t at = text.size - 1;
    for (size_t depth = 1; depth > 0 && at > 0;) {
        at--;
        depth += text.data[at] == ')';
        depth -= text.data[at] == '(';
    }
    if (at > 0 && pc_is_blank(text.data[at - 1]))
        return at;
    // The path's own parentheses are not balanced.
    at = text.size - 2;
    while (at > 0 && memcmp(text.data + at - 1, " (/", 3) != 0)
        at--;
    return at;
}

/** simpleperf calls an address without a symbol "libfoo.so[+29c3f0]" (ThreadTree::FindSymbol in its
 *  thread_tree.cpp). */
static bool is_made_up(struct pc_bytes name) {
    if (!pc_bytes_ends(name, "]"))
        return false;
    struct pc_bytes stem = without_hex_suffix(pc_bytes_of(name.data, name.size - 1));
    return stem.size < name.size - 1 && pc_bytes_ends(stem, "[+");
}

static void parse_symbol(struct pc_bytes symbol, struct pc_script_frame *out) {
    out->has_symbol = symbol.size > 0;
    struct pc_bytes stem = without_hex_suffix(symbol);
    if (stem.size < symbol.size && pc_bytes_ends(stem, "+0x")) {
        uint64_t offset;
        // Some versions of perf print garbage here: "_start+0xffff018fd5dce000".
        if (pc_text_number(pc_bytes_after(symbol, stem.size), 16, &offset) && offset <= UINT32_MAX &&
            offset <= out->address)
            out->symbol_offset = (uint32_t)offset;
        out->has_symbol_offset = true;
        symbol.size = stem.size - strlen("+0x");
    }
    if (!is_unknown(symbol) && !is_made_up(symbol))
        out->function = symbol;
}

static bool parse_from(struct pc_token address, struct pc_script_frame *out) {
    *out = (struct pc_script_frame){0};
    if (!parse_address(address, &out->address))
        return false;
    struct pc_bytes text = pc_bytes_after(address.line, address.end);
    size_t open = find_module(text);
    if (open > 0) {
        struct pc_bytes module = pc_bytes_of(text.data + open + 1, text.size - open - 2);
        out->ends_in_module = true;
        out->inlined = pc_bytes_is(module, "inlined");
        if (!out->inlined && !is_unknown(module))
            out->module = module;
        text.size = open;
    }
    parse_symbol(pc_text_trim(text), out);
    return true;
}

bool pc_script_parse_frame(struct pc_bytes line, struct pc_script_frame *out) {
    struct pc_token address = pc_token_first(line);
    if (!parse_from(address, out))
        return false;
    // Editors and web pages turn the tab into spaces, or drop it. Then the module is the proof, or else
    // the address's width, unless the line is a tracepoint's field that lost two tabs: "fd : 3".
    return line.data[0] == '\t' || out->ends_in_module ||
           (is_address_field(address) && !pc_bytes_starts(out->function, ": "));
}

bool pc_script_parse_source(struct pc_bytes line, struct pc_script_source *out) {
    static const char mark[] = " (inlined)";
    if (!pc_bytes_starts(line, "  ") || line.size == 2 || line.data[2] == ' ')
        return false;
    *out = (struct pc_script_source){.inlined = pc_bytes_ends(line, mark)};
    struct pc_bytes place = pc_text_trim(pc_bytes_of(line.data, line.size - out->inlined * strlen(mark)));
    size_t digits = place.size;
    while (digits > 0 && place.data[digits - 1] != ':')
        digits--;
    // Without debug information it is "??:0" or "libc.so.6[27b25]".
    uint64_t number;
    if (digits > 1 && pc_text_number(pc_bytes_after(place, digits), 10, &number) && number <= UINT32_MAX &&
        !pc_bytes_starts(place, "??:")) {
        out->file = pc_bytes_of(place.data, digits - 1);
        out->line = (uint32_t)number;
    }
    return true;
}

bool pc_script_take_frame(struct pc_bytes *rest, struct pc_script_frame *out) {
    struct pc_token first = pc_token_first(*rest);
    struct pc_token address = first; // Unless there is a better one: the blanks may have been squeezed.
    size_t end = 0;
    // A data address with its own symbol and module may come first, and a branch's target after "=>".
    for (struct pc_token token = first; pc_token_exists(token) && !pc_bytes_is(pc_token_text(token), "=>");
         token = pc_token_next(token)) {
        if (is_address_field(token))
            address = token;
        end = token.end;
    }
    address.line.size = end;
    if (end == 0 || !parse_from(address, out))
        return false;
    // A payload can hold an address too: "skbaddr ffff888012345678 len 5".
    if (!out->ends_in_module && !(address.start == first.start && is_address_field(address)))
        return false;
    rest->size = address.start;
    return true;
}

struct pc_bytes pc_script_payload(struct pc_bytes rest) {
    return is_address_field(pc_token_first(rest)) ? pc_bytes_str("") : pc_text_trim(rest);
}
