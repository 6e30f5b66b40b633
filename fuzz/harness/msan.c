// MSan does not see what the system's libraries write, and would report all of it as uninitialised.
// The linker's --wrap sends our calls through here, where their results are marked as written.
// What we hand to them is checked first. fuzz/CMakeLists.txt finds the names in this file.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <protobuf-c/protobuf-c.h>
#include <sanitizer/msan_interface.h>
#include <sys/stat.h>
#include <utf8proc.h>
#include <zlib.h>
#include <zstd.h>

#define WRAP(type, name, ...) \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

// Inside such a library, the checks in memcmp and its like would misreport too.
#define UNCHECKED(statement) \
    do { \
        __msan_scoped_disable_interceptor_checks(); \
        statement; \
        __msan_scoped_enable_interceptor_checks(); \
    } while (0)

static int run_zlib(int (*function)(z_streamp, int), z_streamp stream, int flush) {
    const Bytef *start = stream->next_out;
    int result;
    __msan_check_mem_is_initialized(stream->next_in, stream->avail_in);
    UNCHECKED(result = function(stream, flush));
    __msan_unpoison(stream, sizeof *stream);
    __msan_unpoison(start, (size_t)(stream->next_out - start));
    return result;
}

WRAP(int, inflate, z_streamp stream, int flush) {
    return run_zlib(__real_inflate, stream, flush);
}

WRAP(int, deflate, z_streamp stream, int flush) {
    return run_zlib(__real_deflate, stream, flush);
}

WRAP(size_t, ZSTD_decompressStream, ZSTD_DStream *stream, ZSTD_outBuffer *out, ZSTD_inBuffer *in) {
    size_t result;
    __msan_check_mem_is_initialized(in->src, in->size);
    UNCHECKED(result = __real_ZSTD_decompressStream(stream, out, in));
    __msan_unpoison(out->dst, out->pos);
    return result;
}

WRAP(size_t, ZSTD_compressStream2, ZSTD_CCtx *stream, ZSTD_outBuffer *out, ZSTD_inBuffer *in,
     ZSTD_EndDirective end) {
    size_t result;
    __msan_check_mem_is_initialized(in->src, in->size);
    UNCHECKED(result = __real_ZSTD_compressStream2(stream, out, in, end));
    __msan_unpoison(out->dst, out->pos);
    return result;
}

WRAP(size_t, protobuf_c_message_pack, const ProtobufCMessage *message, uint8_t *out) {
    const size_t size = __real_protobuf_c_message_pack(message, out);
    __msan_unpoison(out, size);
    return size;
}

static void *allocate_written(void *user, size_t size) {
    ProtobufCAllocator *allocator = user;
    void *block = allocator->alloc(allocator->allocator_data, size);
    __msan_unpoison(block, block ? size : 0);
    return block;
}

static void release(void *user, void *block) {
    ProtobufCAllocator *allocator = user;
    allocator->free(allocator->allocator_data, block);
}

WRAP(ProtobufCMessage *, protobuf_c_message_unpack, const ProtobufCMessageDescriptor *type,
     ProtobufCAllocator *allocator, size_t size, const uint8_t *data) {
    ProtobufCAllocator written = {allocate_written, release, allocator};
    ProtobufCMessage *message;
    __msan_check_mem_is_initialized(data, size);
    UNCHECKED(message = __real_protobuf_c_message_unpack(type, &written, size, data));
    return message;
}

/* glibc has had these as functions since 2.33, and the MSan of clang 14 does not know them. */

static int with_status_written(int result, struct stat *status) {
    if (result == 0)
        __msan_unpoison(status, sizeof *status);
    return result;
}

WRAP(int, stat64, const char *path, struct stat *status) {
    return with_status_written(__real_stat64(path, status), status);
}

WRAP(int, lstat64, const char *path, struct stat *status) {
    return with_status_written(__real_lstat64(path, status), status);
}

WRAP(int, fstat64, int fd, struct stat *status) {
    return with_status_written(__real_fstat64(fd, status), status);
}

WRAP(utf8proc_ssize_t, utf8proc_iterate, const utf8proc_uint8_t *text, utf8proc_ssize_t size,
     utf8proc_int32_t *code) {
    __msan_unpoison(code, sizeof *code);
    return __real_utf8proc_iterate(text, size, code);
}

WRAP(utf8proc_ssize_t, utf8proc_encode_char, utf8proc_int32_t code, utf8proc_uint8_t *out) {
    utf8proc_ssize_t size = __real_utf8proc_encode_char(code, out);
    __msan_unpoison(out, (size_t)size);
    return size;
}

WRAP(pcre2_code *, pcre2_compile_8, PCRE2_SPTR pattern, PCRE2_SIZE size, uint32_t flags, int *error,
     PCRE2_SIZE *at, pcre2_compile_context *context) {
    pcre2_code *code;
    UNCHECKED(code = __real_pcre2_compile_8(pattern, size, flags, error, at, context));
    __msan_unpoison(error, sizeof *error);
    __msan_unpoison(at, sizeof *at);
    return code;
}

WRAP(int, pcre2_match_8, const pcre2_code *code, PCRE2_SPTR text, PCRE2_SIZE size, PCRE2_SIZE start,
     uint32_t flags, pcre2_match_data *data, pcre2_match_context *context) {
    int result;
    UNCHECKED(result = __real_pcre2_match_8(code, text, size, start, flags, data, context));
    return result;
}

WRAP(int, pcre2_get_error_message_8, int error, PCRE2_UCHAR *out, PCRE2_SIZE size) {
    __msan_unpoison(out, size);
    return __real_pcre2_get_error_message_8(error, out, size);
}
