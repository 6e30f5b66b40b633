// The public API's inputs and outputs. A handle only says where the bytes are, and is one block with its
// name.
#include "core/io/sink.h"
#include "core/job/archive.h"

#include <stdlib.h>

/** A copy of `handle` with a copy of `name` after it, which the field at `name_offset` points to. */
static void *allocate(const void *handle, size_t size, const char *name, size_t name_offset) {
    size_t name_bytes = strlen(name) + 1;
    char *copy = malloc(size + name_bytes);
    if (copy) {
        const char *kept = memcpy(copy + size, name, name_bytes);
        memcpy(copy, handle, size);
        memcpy(copy + name_offset, &kept, sizeof kept);
    }
    return copy;
}

static struct pc_input *new_input(struct pc_input input, const char *name) {
    return allocate(&input, sizeof input, name ? name : "the input", offsetof(struct pc_input, name));
}

static struct pc_output *new_output(struct pc_output output, const char *name) {
    return allocate(&output, sizeof output, name ? name : "the output", offsetof(struct pc_output, name));
}

struct pc_input *pc_input_from_path(const char *path) {
    return new_input((struct pc_input){.kind = PC_INPUT_PATH}, path ? path : "");
}

struct pc_input *pc_input_from_fd(int fd, const char *name) {
    return new_input((struct pc_input){.kind = PC_INPUT_FD, .fd = fd}, name);
}

struct pc_input *pc_input_from_memory(const void *data, size_t size, const char *name) {
    return new_input((struct pc_input){.kind = PC_INPUT_MEMORY, .memory = pc_bytes_of(data, size)}, name);
}

struct pc_input *pc_input_from_callback(ptrdiff_t (*read)(void *user, void *data, size_t size), void *user,
                                        const char *name) {
    return new_input((struct pc_input){.kind = PC_INPUT_CALLBACK, .read = read, .user = user}, name);
}

struct pc_input *pc_input_from_seekable(bool (*read_at)(void *user, uint64_t offset, void *data, size_t size),
                                        uint64_t size, void *user, const char *name) {
    return new_input(
        (struct pc_input){.kind = PC_INPUT_SEEKABLE, .read_at = read_at, .size = size, .user = user}, name);
}

struct pc_input *pc_input_from_archive(struct pc_archive *archive, size_t index) {
    struct pc_input input = *pc_archive_input(archive); // So an output is guarded as against the whole.
    input.archive = archive;
    input.profile = index;
    return new_input(input, input.name);
}

void pc_input_destroy(struct pc_input *input) {
    free(input);
}

struct pc_output *pc_output_to_path(const char *path) {
    return new_output((struct pc_output){.kind = PC_OUTPUT_PATH}, path ? path : "");
}

struct pc_output *pc_output_to_fd(int fd, const char *name) {
    return new_output((struct pc_output){.kind = PC_OUTPUT_FD, .fd = fd}, name);
}

struct pc_output *pc_output_to_memory(void) {
    return new_output((struct pc_output){.kind = PC_OUTPUT_MEMORY}, "memory");
}

struct pc_output *pc_output_to_callback(bool (*write)(void *user, const void *data, size_t size), void *user,
                                        const char *name) {
    return new_output((struct pc_output){.kind = PC_OUTPUT_CALLBACK, .write = write, .user = user}, name);
}

void pc_output_set_side_files(struct pc_output *output,
                              bool (*add)(void *user, const char *name, const void *data, size_t size),
                              void *user) {
    if (!output)
        return;
    output->add_side_file = add;
    output->side_files_user = user;
}

const void *pc_output_data(const struct pc_output *output, size_t *size_out) {
    *size_out = output ? output->memory_size : 0;
    return output && output->memory ? (const void *)output->memory : "";
}

void pc_output_destroy(struct pc_output *output) {
    if (!output)
        return;
    pc_output_reset(output);
    free(output->memory);
    free(output);
}
