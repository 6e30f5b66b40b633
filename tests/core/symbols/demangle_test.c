#include "core/symbols/demangle/demangle.h"

#include "tests/support/test.h"

struct row {
    const char *mangled, *readable; // NULL if it stays as it is.
};

static void check_with(bool (*demangle)(struct pc_buffer *, struct pc_bytes), const struct row *rows,
                       size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct pc_buffer out = {.arena = pc_test_arena()};
        pc_buffer_str(&out, "kept ");
        CHECK_ROW(rows[i].mangled,
                  demangle(&out, pc_bytes_str(rows[i].mangled)) == (rows[i].readable != NULL));
        CHECK_STR(pc_buffer_cstr(&out),
                  pc_arena_printf(out.arena, "kept %s", rows[i].readable ? rows[i].readable : ""));
    }
}

static void check_rows(const struct row *rows, size_t count) {
    check_with(pc_demangle, rows, count);
}

static void check_refused(const char *mangled) {
    check_rows(&(struct row){mangled, NULL}, 1);
}

static void test_cpp(void) {
    static const struct row rows[] = {
        {"i", NULL},
        {"main", NULL},
        {"_Z", NULL},
        {"_Z3fooi$0123456789abcdef0123456789abcdef", NULL},
#if PC_HAVE_LIBIBERTY
        {"_ZN4shop4Cart3addERKNS_4ItemEi", "shop::Cart::add(shop::Item const&, int)"},
        {"_Znwm@plt", "operator new(unsigned long)@plt"},
        {"_Z3fooi.cold", "foo(int) [clone .cold]"},
        {"_Z1fIJicEEvDpT_", "void f<int, char>(int, char)"},
        {"_ZN8dispatchC2Ev", "dispatch::dispatch()"},
        {"_ZN8dispatchD1Ev", "dispatch::~dispatch()"},
        {"_ZZ4spinvENKUliE_clEi", "spin()::{lambda(int)#1}::operator()(int) const"},
        {"_Z4spinIiENSt9enable_ifIXsr1AIT_EE5valueEvE4typeEv",
         "std::enable_if<A<int>::value, void>::type spin<int>()"},
        // A parameter pack, with an unresolved name as compilers mangle it today, and as they used to.
        {"_Z1fIJiEE1BIXsr1AE1xEEDpT_", "B<A::x> f<int>(int)"},
        {"_Z1fIJiEE1BIXsr1A1xEEDpT_", "B<A::x> f<int>(int)"},
#endif
    };
    check_rows(rows, PC_COUNT(rows));
}

static void test_long_cpp_names(void) {
    struct pc_buffer mangled = {.arena = pc_test_arena()}, readable = mangled;
    pc_buffer_str(&mangled, "_Z1f");
    pc_buffer_str(&readable, "f(");
    for (int i = 0; i < 200; i++) {
        pc_buffer_printf(&mangled, "N4shop24basket_of_the_day_no_%03dIiEE", i);
        pc_buffer_printf(&readable, "%sshop::basket_of_the_day_no_%03d<int>", i ? ", " : "", i);
    }
    pc_buffer_char(&readable, ')');
    CHECK(mangled.size > 5000);
    check_rows(&(struct row){pc_buffer_cstr(&mangled), PC_HAVE_LIBIBERTY ? pc_buffer_cstr(&readable) : NULL},
               1);
}

static void test_rust_legacy(void) {
    static const struct row rows[] = {
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.1234", "core::fmt::write"},
        {"_ZN1a1b17h0123456789abcdefE.cold", "a::b.cold"},
        {"_ZN38_$LT$$RF$a..B$u20$as$u20$c..Debug$GT$.3fmt17h0123456789abcdefE", "<&a::B as c::Debug>.::fmt"},
        {"_ZN1a13$u3b1$$u20ac$17h0123456789abcdefE", "a::\xce\xb1\xe2\x82\xac"},
    };
    check_rows(rows, PC_COUNT(rows));
}

static void test_rust_v0(void) {
    static const struct row rows[] = {
        {"_RNvCs1234_4shop4main", "shop::main"},
        {"_RNvC4shop4mainC5other.llvm.99", "shop::main"},
        {"_RNCNvC4shop4mains_0", "shop::main::{closure#1}"},
        {"_RNSNvC4shop4main6vtable", "shop::main::{shim:vtable#0}"},
        {"_RNvMC4shopNtB2_4Cart3add", "<shop::Cart>::add"},
        {"_RNvXC4shopNtB2_4CartNtC4core4Drop4drop", "<shop::Cart as core::Drop>::drop"},
        {"_RNvYhNtC1a1T1f", "<u8 as a::T>::f"},
        {"_RINvC1a1fRL_eQShPuOzThETlmEAbj3_E",
         "a::f::<&str, &mut [u8], *const (), *mut !, (u8,), (i32, u32), [bool; 3]>"},
        {"_RINvC1a1fFG_UKCRL0_hEmE", "a::f::<for<'a> unsafe extern \"C\" fn(&'a u8) -> u32>"},
        {"_RINvC1a1fFK8C_unwindEuE", "a::f::<extern \"C-unwind\" fn()>"},
        {"_RINvC1a1fDINtC1a2FnhEp6OutputmNtC1a4SendEL_E", "a::f::<dyn a::Fn<u8, Output = u32> + a::Send>"},
        {"_RINvC1a1fKlnff_Kb1_Kc27_Kca_KpKo10000000000000000_E",
         "a::f::<-255, true, '\\'', '\\n', _, 0x10000000000000000>"},
        {"_RINvC1a1fKRe686901_KAh1_h2_EKTb0_EKQh1_E", "a::f::<\"hi\\u{1}\", {[1, 2]}, {(false,)}, {&mut 1}>"},
        {"_RINvC1a1fKVNtC1a1PS1xh1_EKVNtC1a1QTh2_EKVNtC1a1RUE", "a::f::<{a::P { x: 1 }}, {a::Q(2)}, {a::R}>"},
        {"_RNvC1au8gdel_5qa", "a::g\xc3\xb6"
                              "del"},
        {"_R", NULL},
        {"_Random", NULL},
        {"_RNvC4shop9main", NULL},
        {"_RNvB9_4main", NULL},
        {"_RNvC1a1f$", NULL},
        {"_RNvC1au3a_A", NULL},
        {"_RINvC1a1fRL5_hE", NULL},
    };
    check_rows(rows, PC_COUNT(rows));
}

static void test_names_that_the_recorders_leave_hard_to_read(void) {
    static const struct row rows[] = {
        {"main", NULL},
        {"__libc_start_main", NULL},
        {"work.llvm.123", NULL},
        {"work.llvm.1234567890123", "work"},
        {"poll$00112233445566778899aabbccddeeff", "poll"},
        {"poll$00112233445566778899aabbccddeeff.cfi_jt", "poll.cfi_jt"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@GLIBC_2.2.5@plt", "memcpy@plt"},
        {"open@@LIBC", "open"},
        {"std::cout_of(int)@@GLIBCXX_3.4", "std::cout_of(int)"},
        {"memcpy@plt", NULL},
        {"camera.provider@2.4", NULL},
        {"?f@@YAXXZ", NULL},
        {"org.llvm.a.b", NULL},
        {"Shop$$Synthetic$00112233445566778899aabbccddeeff0011$0.run", NULL},
        {"::h0123456789abcdef", NULL},
        {"a::h0123456789abcde", NULL},
        {"a::$XX$::h0123456789abcdef", NULL},
        {"zoo::feed::h00112233445566ff", "zoo::feed"},
        {"_$LT$zoo..Cat$u20$as$u20$zoo..Pet$GT$::feed::_$u7b$$u7b$closure$u7d$$u7d$::h00112233445566ff",
         "<zoo::Cat as zoo::Pet>::feed::{{closure}}"},
        {"<T as core::X>::f::h00112233445566ff", "<T as core::X>::f"},
        {"__RNvC3zoo4main", "zoo::main"},
        {"_RNvC3zoo4main$00112233445566778899aabbccddeeff", "zoo::main"},
        {"_ZN3zoo4feed17h00112233445566ffE$00112233445566778899aabbccddeeff", "zoo::feed"},
#if PC_HAVE_LIBIBERTY
        {"__Z4feedi", "feed(int)"},
        {"_Z4feedi@@GLIBCXX_3.4.21", "feed(int)"},
        {"_Z4feedi$00112233445566778899aabbccddeeff", "feed(int)"},
        {"_Z4feedi$00112233445566778899aabbccddeeff.cfi", "feed(int) [clone .cfi]"},
        {"_ZL4feedi.__uniq.2718281828.llvm.31415926@plt", "feed(int)@plt"},
        {"_ZL4feedi.llvm.31415926.cold", "feed(int) [clone .cold]"},
        {"_ZZ4mainEN3$_0clEv", "main::$_0::operator()()"},
        {"_Z18a$0011223344556677", "a$0011223344556677"}, // Here it is a part of the identifier.
#endif
    };
    check_with(pc_demangle_for_reading, rows, PC_COUNT(rows));
}

/** Types of which each is a pair of the one before, so that the last has 2^35 leaves. */
static const char *doubling_cpp_name(const char *before, const char *after) {
    struct pc_buffer name = {.arena = pc_test_arena()};
    pc_buffer_str(&name, before);
    for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id; id++)
        pc_buffer_printf(&name, "S_IS%c_S%c_E", *id, *id);
    pc_buffer_str(&name, after);
    return pc_buffer_cstr(&name);
}

static void test_names_that_would_never_end_are_refused(void) {
    check_refused(doubling_cpp_name("_Z1f1AIiiE", ""));
    check_refused(doubling_cpp_name("_Z1fDp1AIS_IiiE", "E"));
    check_refused("_RC1aINvC1a1fFGZZZZZZZ_EuE");
    check_refused("_RINvC1a1fFGZZZZZZZ_EuE");
    check_refused("_RINvC1a1fTB7_B7_EE");

    struct pc_buffer deep = {.arena = pc_test_arena()};
    pc_buffer_str(&deep, "_RINvC1a1f");
    pc_buffer_fill(&deep, 'R', 50000);
    check_refused(pc_buffer_cstr(&deep));
    memcpy(deep.data, "_Z7abcdefg", 10);
    check_refused(pc_buffer_cstr(&deep));
}

PC_TEST_MAIN(TEST(test_cpp), TEST(test_long_cpp_names), TEST(test_rust_legacy), TEST(test_rust_v0),
             TEST(test_names_that_the_recorders_leave_hard_to_read),
             TEST(test_names_that_would_never_end_are_refused))
