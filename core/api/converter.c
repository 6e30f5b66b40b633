// The converter handle, and what the library says about itself.
#include "core/api/converter.h"

#include "core/api/registry.h"

#include <stdlib.h>

// A field that a later release adds must not fall into padding, which an older caller leaves undefined.
_Static_assert(sizeof(struct pc_options) == offsetof(struct pc_options, fail_above) + sizeof(double),
               "pc_options has to end without padding");

const char *pc_version(void) {
    return PC_VERSION;
}

const char *pc_built_with(void) {
    return "protobuf-c, zlib, zstd"
#if PC_HAVE_LIBDW
           ", libdw (source lines and inlined calls)"
#endif
#if PC_HAVE_LIBIBERTY
           ", libiberty (C++ demangling)"
#endif
#if PC_HAVE_LZMA
           ", liblzma (MiniDebugInfo)"
#endif
#if PC_HAVE_ISAL
           ", isa-l (faster gzip)"
#endif
        ;
}

const struct pc_format_info *pc_format_at(size_t index) {
    for (size_t i = 0; pc_formats[i]; i++)
        if (i == index)
            return &pc_formats[i]->info;
    return NULL;
}

struct pc_converter *pc_converter_create(const struct pc_options *options) {
    struct pc_converter *converter = calloc(1, sizeof *converter);
    if (!converter)
        return NULL;
    struct pc_workspace *workspace = &converter->workspace;
    if (!pc_workspace_init(workspace, pc_formats)) {
        pc_converter_destroy(converter);
        return NULL;
    }
    if (options)
        memcpy(&workspace->options, options, PC_MIN(options->size, sizeof *options));
    for (size_t at = sizeof *options; options && at < options->size; at++)
        workspace->options_too_new |= ((const uint8_t *)options)[at] != 0;
    return converter;
}

void pc_converter_destroy(struct pc_converter *converter) {
    if (converter)
        pc_workspace_deinit(&converter->workspace);
    free(converter);
}

void pc_converter_cancel(struct pc_converter *converter) {
    if (converter)
        atomic_store(&converter->workspace.cancelled, true);
}
