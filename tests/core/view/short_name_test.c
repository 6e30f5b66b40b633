#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/view/short_name.h"
#include "tests/support/test.h"

static const char *text_of(struct pc_bytes bytes) {
    return pc_arena_text(pc_test_arena(), bytes.data, bytes.size);
}

static const char *shortened(enum pc_name_kind kind, const char *name, size_t width) {
    struct pc_short_name item = {.name = pc_bytes_str(name), .width = width};
    pc_shorten_names(pc_test_arena(), kind, &item, 1);
    return text_of(item.shown);
}

static void test_a_name_loses_what_tells_least_first(void) {
    static const char name[] =
        "void game::World<std::pair<int, int> >::step<float>(std::string const&) const";
    static const struct {
        size_t width;
        const char *shown;
    } steps[] = {
        {.width = 77, .shown = name},
        {.width = 76, .shown = "game::World<pair<int, int> >::step<float>(string const&) const"},
        {.width = 60, .shown = "game::World<pair<..> >::step<float>(string const&) const"},
        {.width = 50, .shown = "game::World<..>::step<..>(string const&) const"},
        {.width = 30, .shown = "game::World<..>::step<..>"},
        {.width = 20, .shown = "game::World::step"},
        {.width = 11, .shown = "World::step"},
        {.width = 10, .shown = "Wo..::step"},
    };
    for (size_t i = 0; i < PC_COUNT(steps); i++)
        CHECK_STR(shortened(PC_NAME_FUNCTION, name, steps[i].width), steps[i].shown);
}

static void test_the_briefest_form_keeps_the_type_and_the_method(void) {
    static const char *const cases[][2] = {
        {"main", "main"},
        {"a::b::Less::operator()(int, int) const", "Less::operator()"},
        {"std::ostream& std::operator<< <char>(std::ostream&, char const*)", "std::operator<<"},
        {"bool geo::Point::operator<(geo::Point const&) const", "Point::operator<"},
        {"glm::mat<float, (glm::p)0> glm::operator*<float, (glm::p)0>(glm::mat<float> const&)",
         "glm::operator*"},
        {"bool a::operator==<int>(a::B<int>, a::B<int>)", "a::operator=="},
        {"a::Ptr<a::B>::operator->() const", "Ptr::operator->"},
        {"a::Ptr::operator unsigned long() const", "Ptr::operator unsigned long"},
        {"operator new[](unsigned long)", "operator new"},
        {"net::(anonymous namespace)::parse(char const*)", "net::parse"},
        {"std::__ndk1::vector<int>::~vector[abi:ne180000]()", "vector::~vector"},
        {"a::Pool::run(int)::{lambda(std::string)#2}::operator()(std::string) const",
         "Pool::run::{lambda(..)#2}"},
        {"a::Pool::run()::$_0::operator()() const", "Pool::run::$_0"},
        {"a::Pool::run()::'lambda'(int)::operator()(int) const", "Pool::run::'lambda'"},
        {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", "<Vec<..> as Drop>::drop"},
        {"core::ptr::drop_in_place::<fn(u8) -> a::B>", "ptr::drop_in_place"},
        {"core::fmt::num::<impl core::fmt::Display for u8>::fmt", "<impl Display for u8>::fmt"},
        {"tokio::runtime::Task::poll::{{closure}}::{{closure}}", "Task::poll::{{closure}}::{{closure}}"},
        {"com.shop.cart.Basket.<init>", "Basket.<init>"},
        {"void com.shop.Basket$Line.add(java.lang.String, int)", "Basket$Line.add"},
        {"com/shop/Basket.<clinit>", "Basket.<clinit>"},
        {"github.com/shop/api.(*Server).Serve", "(*Server).Serve"},
        {"github.com/shop/api.Cart.Total.func1.2", "Cart.Total.func1.2"},
        {"github.com/shop/api.(*Set[go.shape.int]).Add", "(*Set[..]).Add"},
        {"gopkg.in/yaml.v3/text.Parse", "text.Parse"},
        {"a::b::draw(int) (List.cc)", "b::draw"},
        {"JS:price /srv/v1.2/a.js", "JS:price /srv/v1.2/a.js"},
        {"[libfoo.so.1]", "[libfoo.so.1]"},
        {"-[Shop pay:with:]", "-[Shop pay:with:]"},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(shortened(PC_NAME_FUNCTION, cases[i][0], 0), cases[i][1]);
}

static void test_cuts_fall_between_characters(void) {
    CHECK_STR(shortened(PC_NAME_PATH, "/home/ci/src/net/util.c:12", 15), "..net/util.c:12");
    CHECK_STR(shortened(PC_NAME_OTHER, "渲染线程的名字很长", 9), "渲染..长");
    CHECK_STR(shortened(PC_NAME_FUNCTION, "ns::AVeryLongNameOfAFunctor::operator()() const", 24),
              "AVeryLo..tor::operator()");
}

static void test_names_that_would_look_alike_say_how_they_differ(void) {
    static const char *const cases[][2] = {
        {"game::World<float>::step(int)", "World::step [float]"},
        {"game::World<double>::step(int)", "World::step [double]"},
        {"game::World<float>::step(int)", "World::step [float]"},
        {"a::Map::find(int)", "Map::find [int]"},
        {"a::Map::find(long)", "Map::find [long]"},
        {"Map::find", "Map::find"},
        {"a::Set::at(int&)", "Set::at #1"},
        {"a::Set::at(int*)", "Set::at #2"},
    };
    struct pc_short_name names[PC_COUNT(cases)];
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        names[i] = (struct pc_short_name){.name = pc_bytes_str(cases[i][0])};
    pc_shorten_names(pc_test_arena(), PC_NAME_FUNCTION, names, PC_COUNT(names));
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        CHECK_STR(text_of(names[i].shown), cases[i][1]);
}

static void test_any_names_fit_and_stay_apart(void) {
    static const char *const pieces[] = {"a",  "Basket", "::",  "::",   ".",  "<",        ">",          "(",
                                         ")",  "{",      "}",   " ",    "[",  "operator", "operator()", "界",
                                         "->", "#1",     " #1", " [a]", "..", "func1",    "__1"};
    uint64_t state = 1;
    for (int round = 0; round < 300; round++) {
        struct pc_short_name names[40];
        for (size_t i = 0; i < PC_COUNT(names); i++) {
            struct pc_buffer name = {.arena = pc_test_arena()};
            pc_buffer_str(&name, round % 2 ? "some::long::Scope::with_a_method<" : "");
            for (size_t k = 0; k <= i / 2; k++)
                pc_buffer_str(&name, pieces[(state = pc_hash_word(state, 1)) % PC_COUNT(pieces)]);
            names[i] =
                (struct pc_short_name){.name = pc_buffer_view(&name), .width = 10 + (size_t)(state % 20)};
        }
        pc_shorten_names(pc_test_arena(), PC_NAME_FUNCTION, names, PC_COUNT(names));
        for (size_t i = 0; i < PC_COUNT(names); i++) {
            const char *name = text_of(names[i].name);
            CHECK_ROW(name, names[i].shown.size && pc_utf8_is_valid(names[i].shown));
            CHECK_ROW(name, pc_text_width(names[i].shown) <= names[i].width);
            for (size_t k = 0; k < i; k++)
                CHECK_ROW(name, pc_bytes_equal(names[i].name, names[k].name) ||
                                    !pc_bytes_equal(names[i].shown, names[k].shown));
        }
    }
}

PC_TEST_MAIN(TEST(test_a_name_loses_what_tells_least_first),
             TEST(test_the_briefest_form_keeps_the_type_and_the_method),
             TEST(test_cuts_fall_between_characters),
             TEST(test_names_that_would_look_alike_say_how_they_differ),
             TEST(test_any_names_fit_and_stay_apart))
