// ELF and zip files made in code, for the tests of symbols. Everything lasts until the end of the test.
#pragma once

#include "tests/support/test.h"

/* Unless a description says otherwise, .text is section 1, and is loaded like this. */
enum { TEST_TEXT_OFFSET = 0x1000, TEST_TEXT_VADDR = 0x201000, TEST_TEXT_BYTES = 0x1000 };
/* Values of st_info. */
enum { TEST_LABEL = 0x10, TEST_LOCAL_FUNC = 0x02, TEST_FUNC = 0x12, TEST_WEAK_FUNC = 0x22, TEST_TLS = 0x16 };

struct test_symbol {
    const char *name;
    uint64_t value, size;
    uint8_t info;
    uint16_t section;
};

struct test_section {
    const char *name;
    uint32_t type;
    uint64_t flags, address;
    struct pc_bytes content;
};

enum test_elf_kind { TEST_BINARY, TEST_DEBUG_FILE, TEST_STUB, TEST_KERNEL_MODULE };

/** The lists end at a NULL name, and may be NULL. */
struct test_elf {
    enum test_elf_kind kind;
    bool is_32, big_endian;
    uint16_t machine;
    const char *build_id; // The bytes themselves.
    const struct test_symbol *symtab, *dynsym;
    const struct test_section *sections; // From section 2 on.
};

#define TEST_SYMBOLS(...) ((const struct test_symbol[]){__VA_ARGS__, {0}})
#define TEST_SECTIONS(...) ((const struct test_section[]){__VA_ARGS__, {0}})
#define TEST_SYMBOL(name_, value_, size_, info_, section_) \
    { .name = (name_), .value = (value_), .size = (size_), .info = (info_), .section = (section_) }
/** A function at an offset in .text. */
#define TEST_FUNCTION(name, offset, size) TEST_SYMBOL(name, TEST_TEXT_VADDR + (offset), size, TEST_FUNC, 1)

struct pc_bytes test_elf(struct test_elf description);

struct test_zip_entry {
    const char *name;
    struct pc_bytes content;
    bool deflated;   // As far as the directory says.
    uint64_t offset; // Of the content, a multiple of 4096; set by test_zip.
};

struct pc_bytes test_zip(struct test_zip_entry *entries, size_t count, bool zip64);

/** Appends an integer of any size up to 8 bytes. */
void test_put(struct pc_buffer *out, uint64_t value, size_t bytes, bool big_endian);
