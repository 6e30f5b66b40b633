// The converter handle, and what the library says about itself.
#include "core/api/converter.h"

#include "core/api/registry.h"
#include "core/job/detect.h"
#include "core/symbols/locate/binary_cache.h"

#include <stdlib.h>

const char *pc_version(void) {
    return PC_VERSION;
}

const char *pc_built_with(void) {
    return "PCRE2, protobuf-c, utf8proc, zlib, zstd"
#if PC_HAVE_LIBIBERTY
           ", libiberty (C++ demangling)"
#endif
#if PC_HAVE_LZMA
           ", liblzma (MiniDebugInfo)"
#endif
#if PC_HAVE_BZIP2
           ", libbz2 (bzip2)"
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

const struct pc_format_info *pc_format_to_write(const char *to, const char *path) {
    struct pc_context ignored;
    pc_context_init(&ignored, NULL);
    const struct pc_format *format =
        to ? pc_choose_writer(pc_formats, &ignored, to, NULL) : pc_writer_by_extension(pc_formats, path);
    return format ? &format->info : NULL;
}

struct pc_converter *pc_converter_create(const struct pc_options *options) {
    struct pc_converter *converter = calloc(1, sizeof *converter);
    if (!converter)
        return NULL;
    bool ready = pc_workspace_init(&converter->workspace, pc_formats);
    pc_option_setter_init(&converter->setter, &converter->workspace.options, options);
    if (ready)
        return converter;
    pc_converter_destroy(converter);
    return NULL;
}

void pc_converter_destroy(struct pc_converter *converter) {
    if (!converter)
        return;
    pc_workspace_deinit(&converter->workspace);
    pc_option_setter_deinit(&converter->setter);
    free(converter);
}

enum pc_status pc_converter_set(struct pc_converter *converter, const char *name, const char *value) {
    if (!converter)
        return PC_E_NOMEM;
    pc_option_set(&converter->setter, name, value);
    return (enum pc_status)atomic_load(&converter->setter.ctx.status);
}

void pc_converter_set_progress(struct pc_converter *converter,
                               bool (*progress)(void *user, const struct pc_progress *progress), void *user) {
    if (!converter)
        return;
    converter->workspace.options.progress = progress;
    converter->workspace.options.progress_user = user;
}

void pc_converter_set_provider(struct pc_converter *converter,
                               void (*provider)(void *user, struct pc_request *request), void *user) {
    if (!converter)
        return;
    converter->workspace.options.provider = provider;
    converter->workspace.options.provider_user = user;
}

const char *pc_converter_error(const struct pc_converter *converter) {
    return converter ? converter->setter.ctx.error : "out of memory";
}

const struct pc_options *pc_converter_options(const struct pc_converter *converter) {
    return converter ? &converter->workspace.options : NULL;
}

/** NULL if memory is short. */
static struct pc_binary_cache *binaries_of(struct pc_converter *converter) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    if (converter && !converter->workspace.binaries)
        converter->workspace.binaries = pc_binary_cache_create(&ctx);
    return converter ? converter->workspace.binaries : NULL;
}

enum pc_status pc_converter_share_binaries(struct pc_converter *converter, struct pc_converter *other) {
    struct pc_binary_cache *shared = binaries_of(other);
    if (!converter || !shared)
        return PC_E_NOMEM;
    pc_binary_cache_retain(shared);
    pc_binary_cache_destroy(converter->workspace.binaries);
    converter->workspace.binaries = shared;
    return PC_OK;
}

enum pc_status pc_converter_assume_no_new_binaries(struct pc_converter *converter) {
    struct pc_binary_cache *binaries = binaries_of(converter);
    if (binaries)
        pc_binary_cache_assume_unchanged(binaries);
    return binaries ? PC_OK : PC_E_NOMEM;
}

void pc_converter_cancel(struct pc_converter *converter) {
    if (converter)
        atomic_store(&converter->workspace.cancelled, true);
}
