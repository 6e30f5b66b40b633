// The samples are encoded by hand, so protobuf-c reads them back here.
#include "core/io/gzip.h"
#include "core/io/protobuf.h"
#include "proto/pprof.pb-c.h"
#include "tests/support/recording_builder.h"

static const Pc__Pprof__Profile *decode(struct pc_test_result result) {
    enum { MOST_BYTES = 8 << 20 };
    REQUIRE(result.status == PC_OK);
    struct pc_gzip_reader *gzip = pc_gzip_reader_create(pc_test_arena());
    uint8_t *plain = pc_arena_array(pc_test_arena(), MOST_BYTES, 1);
    const char *error = NULL;
    size_t size = pc_gzip_read(gzip, &result.output, plain, MOST_BYTES, &error);
    CHECK(!error && pc_gzip_at_member_end(gzip) && result.output.size == 0); // One member is all there is.
    const Pc__Pprof__Profile *profile =
        pc_protobuf_unpack(pc_test_arena(), &pc__pprof__profile__descriptor, pc_bytes_of(plain, size));
    REQUIRE(profile);
    return profile;
}

static const char *text(const Pc__Pprof__Profile *profile, int64_t index) {
    REQUIRE(index >= 0 && (uint64_t)index < profile->n_string_table);
    return pc_arena_text(pc_test_arena(), profile->string_table[index].data,
                         profile->string_table[index].len);
}

static void test_the_demo_follows_the_conventions(void) {
    struct pc_test_result result =
        pc_test_convert((struct pc_options){.no_files = true},
                        pc_test_read(pc_test_source_path("corpus/simpleperf/demo.data")));
    const Pc__Pprof__Profile *profile = decode(result);
    REQUIRE(profile->n_sample_type == 2 && profile->n_mapping > 1 && profile->n_comment > 0);
    CHECK_STR(text(profile, 0), "");
    CHECK_STR(text(profile, profile->sample_type[0]->type), "cpu-clock_samples");
    CHECK_STR(text(profile, profile->sample_type[1]->unit), "nanoseconds");
    CHECK_INT(profile->default_sample_type, profile->sample_type[1]->type);
    CHECK_STR(text(profile, profile->mapping[0]->filename), "/demo/demo");
    CHECK_INT(strlen(text(profile, profile->mapping[0]->build_id)), 40);
    CHECK_CONTAINS(text(profile, profile->comment[0]), "simpleperf record");
    CHECK(profile->time_nanos > 0 && profile->duration_nanos > 0 && profile->period == 500000);
    int64_t samples = 0;
    for (size_t i = 0; i < profile->n_sample; i++)
        samples += profile->sample[i]->value[0];
    CHECK_INT(samples, result.samples.read);
}

static void test_labels_are_valid_text(void) {
    struct pc_builder *b = pc_builder_create();
    pc_builder_comm(b, 0, 0, 0, "pool-12-\xe2\x82");
    pc_builder_sample(b, 1, 0, 0, CHAIN(0x1000));
    const Pc__Pprof__Profile *profile = decode(pc_test_convert((struct pc_options){0}, pc_builder_finish(b)));
    struct pc_buffer labels = {.arena = pc_test_arena()};
    for (size_t i = 0; i < profile->sample[0]->n_label; i++)
        pc_buffer_printf(&labels, "%s=%s ", text(profile, profile->sample[0]->label[i]->key),
                         text(profile, profile->sample[0]->label[i]->str));
    CHECK_STR(pc_buffer_cstr(&labels), "pid=0 tid=0 thread=pool-12-\uFFFD\uFFFD "
                                       "threadpool=pool-%d-\uFFFD\uFFFD process=pool-12-\uFFFD\uFFFD ");
    CHECK(profile->location[0]->mapping_id == 0 && profile->location[0]->n_line == 0);
}

/** Long enough for the second thread, several pieces of gzip, and ids and lengths of every size. */
static void test_many_stacks_are_the_same_on_any_number_of_threads(void) {
    enum { SAMPLES = 20000, DEEPEST = 70 };
    struct pc_builder *b = pc_builder_create();
    pc_builder_mmap(b, 0, 1, 0, 1 << 20, "/app");
    uint64_t seed = 7, chain[DEEPEST], want = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        size_t depth = 1 + (size_t)(pc_test_random(&seed) % DEEPEST);
        for (size_t k = 0; k < depth; k++) {
            chain[k] = 1 + pc_test_random(&seed) % (i % 2 ? 30000 : 2);
            want += (chain[k] - (k > 0)) * (k + 1); // pprof wants a caller's address within the call.
        }
        pc_builder_sample(b, i + 1, 1, 1 + (int)(i % 3), pc_bytes_of(chain, depth * 8));
    }
    struct pc_bytes file = pc_builder_finish(b);
    struct pc_test_result result = pc_test_convert((struct pc_options){.no_files = true}, file);
    const Pc__Pprof__Profile *profile = decode(result);
    uint64_t got = 0;
    for (size_t i = 0; i < profile->n_sample; i++)
        for (size_t k = 0; k < profile->sample[i]->n_location_id; k++)
            got += profile->location[profile->sample[i]->location_id[k] - 1]->address * (k + 1) *
                   (uint64_t)profile->sample[i]->value[0];
    CHECK_INT(got, want);
    for (unsigned threads = 2; threads <= 5; threads += 3)
        CHECK(pc_bytes_equal(
            pc_test_convert((struct pc_options){.no_files = true, .threads = threads}, file).output,
            result.output));
}

PC_TEST_MAIN(TEST(test_the_demo_follows_the_conventions), TEST(test_labels_are_valid_text),
             TEST(test_many_stacks_are_the_same_on_any_number_of_threads))
