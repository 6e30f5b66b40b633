// What every unit test uses. Each *_test.c is one program:
//
//     static void test_something(void) { CHECK(1 + 1 == 2); }
//     PC_TEST_MAIN(TEST(test_something))
#pragma once

#include "core/base/buffer.h"

#include <CUnit/CUnit.h>

struct pc_test {
    const char *name;
    void (*run)(void);
};

int pc_test_run(const char *suite, const struct pc_test *tests, size_t count);

#define TEST(function) \
    { #function, function }
#define PC_TEST_MAIN(...) \
    int main(void) { \
        static const struct pc_test tests[] = {__VA_ARGS__}; \
        return pc_test_run(__FILE__, tests, PC_COUNT(tests)); \
    }

bool pc_test_check(bool passed, const char *what, const char *file, unsigned line);
bool pc_test_check_int(int64_t got, int64_t want, const char *what, const char *file, unsigned line);
bool pc_test_check_text(const char *got, const char *want, bool whole, const char *file, unsigned line);
_Noreturn void pc_test_abort(const char *what, const char *file, unsigned line);

#define CHECK(condition) pc_test_check(condition, #condition, __FILE__, __LINE__)
/** For a row of a table, which should fail under its own name. */
#define CHECK_ROW(name, condition) pc_test_check(condition, name, __FILE__, __LINE__)
#define CHECK_INT(got, want) pc_test_check_int((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
#define CHECK_STR(got, want) pc_test_check_text(got, want, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(got, part) pc_test_check_text(got, part, false, __FILE__, __LINE__)
/** Ends the test if the condition does not hold. */
#define REQUIRE(condition) ((condition) ? (void)0 : pc_test_abort(#condition, __FILE__, __LINE__))

/** Memory that lasts until the end of the current test. */
struct pc_arena *pc_test_arena(void);
/** The absolute path of a file of the project, such as "corpus/simpleperf/demo.data". */
const char *pc_test_source_path(const char *relative);
/** A path in a folder that is removed after the current test. */
const char *pc_test_scratch_path(const char *relative);
struct pc_bytes pc_test_read(const char *path);
/** Makes the folders on the way too. */
void pc_test_write(const char *path, struct pc_bytes content);

/** The next of a seeded sequence. */
uint64_t pc_test_random(uint64_t *state);

/** What a conversion gave. It lasts until the end of the current test; a NUL follows `output`. */
struct pc_test_result {
    enum pc_status status;
    enum pc_outcome outcome;
    struct pc_sample_counts samples;
    struct pc_bytes output;
    const char *error, *summary, *json;
};

/** Converts from memory to memory through the public API. `options.size` need not be set. */
struct pc_test_result pc_test_convert(struct pc_options options, struct pc_bytes input);
/** As pc_test_convert, but the output is one line for each sample, in the stream's order:
 *  "event pid/tid thread count period: leaf;caller;root". A frame is "function@module", with `?` for
 *  whichever is unknown, and the module's base name only. */
struct pc_test_result pc_test_samples(struct pc_options options, struct pc_bytes input);
/** The same for an input given by path. */
struct pc_test_result pc_test_samples_of_file(struct pc_options options, const char *path);
