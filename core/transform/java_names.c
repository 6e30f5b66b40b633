#include "core/transform/java_names.h"

#include "core/base/text.h"

/** How many bytes there are up to and including the last `byte`; 0 if there is none. */
static size_t through_last(struct pc_bytes text, uint8_t byte) {
    size_t size = text.size;
    while (size && text.data[size - 1] != byte)
        size--;
    return size;
}

struct pc_bytes pc_java_method_name(struct pc_bytes signature) {
    size_t arguments = pc_text_find(signature, "(");
    if (arguments == SIZE_MAX)
        return signature;
    signature = pc_text_trim(pc_bytes_first(signature, arguments));
    return pc_bytes_after(signature, PC_MAX(through_last(signature, ' '), through_last(signature, '\t')));
}

struct pc_java_name pc_java_name_split(struct pc_bytes name) {
    const size_t method_at = through_last(name, '.');
    return (struct pc_java_name){.class = pc_bytes_first(name, method_at ? method_at - 1 : 0),
                                 .method = pc_bytes_after(name, method_at)};
}

/** "La/b;::c" or "a/b:::c". A C++ name has "::" too, but with neither of those before it. */
static bool split_jvm_name(struct pc_bytes name, struct pc_java_name *out) {
    const size_t method_at = through_last(name, ':');
    const struct pc_bytes head = pc_bytes_first(name, method_at);
    if (!pc_bytes_ends(head, ":::") && !(pc_bytes_ends(head, ";::") && pc_bytes_starts(head, "L")))
        return false;
    out->class = pc_bytes_after(pc_bytes_first(head, head.size - 3), pc_bytes_starts(head, "L"));
    out->method = pc_bytes_after(name, method_at);
    return true;
}

bool pc_java_name_parse(struct pc_bytes name, struct pc_buffer *scratch, struct pc_java_name *out) {
    const size_t annotation_size = sizeof "_[j]" - 1;
    struct pc_bytes annotation = pc_bytes_after(name, name.size - PC_MIN(name.size, annotation_size));
    if (!pc_bytes_starts(annotation, "_[") || !pc_bytes_ends(annotation, "]"))
        annotation = pc_bytes_str("");
    name = pc_java_method_name(pc_bytes_first(name, name.size - annotation.size));
    if (!split_jvm_name(name, out))
        *out = pc_java_name_split(name);
    out->annotation = annotation;

    scratch->size = 0;
    pc_buffer_bytes(scratch, out->class);
    for (size_t i = 0; i < scratch->size; i++)
        if (scratch->data[i] == '/')
            scratch->data[i] = '.';
    out->class = pc_buffer_view(scratch);
    return out->class.size != 0;
}
