#include "tests/core/unwind/frames.h"

enum { RAX = 0, RDX = 1, RBX = 3, RBP = 6, RSP = 7, RIP = 16, X29 = 29, X30 = 30 };

static bool step(const struct pc_row *row, struct pc_cpu *cpu, uint64_t *dex_pc) {
    struct pc_rules rules = {0};
    REQUIRE(pc_rules_intern(pc_test_arena(), &rules, row) == 1);
    return pc_rule_step(rules.all.at[0], cpu, dex_pc);
}

static struct pc_place expression(enum pc_place_kind kind, const char *code) {
    return (struct pc_place){
        .kind = (uint8_t)kind, .code = (const uint8_t *)code, .number = (int32_t)strlen(code)};
}

static void test_places_refer_to_the_callee(void) {
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_X86_64);
    struct pc_row row;
    pc_row_init_at_entry(&row, cpu.machine);
    row.columns[RAX] = (struct pc_place){.kind = PC_PLACE_IN_REGISTER, .base = RDX};
    row.columns[RDX] = (struct pc_place){.kind = PC_PLACE_IN_REGISTER, .base = RAX};
    row.columns[2] = (struct pc_place){.kind = PC_PLACE_IS_OFFSET, .number = 8};
    row.columns[RBX] = expression(PC_PLACE_AT_EXPRESSION, "\x38\x1c");
    row.columns[4] = expression(PC_PLACE_IS_EXPRESSION, "\014DEX1\023\x75\x01");
    row.columns[RBP] = (struct pc_place){.kind = PC_PLACE_UNDEFINED};
    uint64_t dex_pc = 0;
    CHECK(step(&row, &cpu, &dex_pc));
    CHECK_INT(cpu.value[RAX], FIRST_REGISTER + RDX);
    CHECK_INT(cpu.value[RDX], FIRST_REGISTER + RAX);
    CHECK_INT(cpu.value[2], STACK_ADDRESS + 16);
    CHECK_INT(cpu.value[RBX], FIRST_WORD);
    CHECK_INT(dex_pc, FIRST_REGISTER + 5 + 1);
    CHECK(!pc_cpu_knows(&cpu, RBP));
    CHECK_INT(cpu.value[RSP], STACK_ADDRESS + 8);
    CHECK_INT(cpu.value[RIP], FIRST_WORD);
}

static void test_a_link_register_serves_once(void) {
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_ARM64);
    struct pc_row row;
    pc_row_init_at_entry(&row, cpu.machine);
    CHECK(step(&row, &cpu, NULL));
    CHECK_INT(cpu.value[cpu.machine->pc], FIRST_REGISTER + X30);
    CHECK(!step(&row, &cpu, NULL));
}

static void test_a_frame_record_gives_back_the_stack_pointer(void) {
    struct pc_cpu cpu = numbered_cpu(PC_ARCH_ARM64);
    struct pc_row row;
    pc_row_init_at_entry(&row, cpu.machine);
    cpu.known = 0;
    pc_cpu_set(&cpu, X29, STACK_ADDRESS + 16);
    row.cfa.number = 64;
    pc_row_save(&row, X30, -40);
    CHECK(!step(&row, &cpu, NULL));
    pc_row_save(&row, X29, -48);
    CHECK(step(&row, &cpu, NULL));
    CHECK_INT(cpu.value[cpu.machine->sp], STACK_ADDRESS + 64);
    CHECK_INT(cpu.value[cpu.machine->pc], FIRST_WORD + 3);
}

static void test_equal_rows_are_one_rule(void) {
    struct pc_rules rules = {0};
    struct pc_row row;
    pc_row_init_at_entry(&row, machine_of(PC_ARCH_X86_64));
    CHECK_INT(pc_rules_intern(pc_test_arena(), &rules, &row), 1);
    row.flags = PC_RULE_SIGNAL;
    CHECK_INT(pc_rules_intern(pc_test_arena(), &rules, &row), 2);
    row.flags = 0;
    CHECK_INT(pc_rules_intern(pc_test_arena(), &rules, &row), 1);
}

static void test_machines(void) {
    const struct pc_stack_dump narrow = {.abi = 1, .regs_mask = 0xff0fff}, none = {0},
                               odd = {.abi = 2, .regs_mask = 3};
    CHECK_INT(pc_machine_of(PC_ARCH_ARM64, &narrow)->arch, PC_ARCH_ARM);
    CHECK_INT(pc_machine_of(PC_ARCH_UNKNOWN, &narrow)->arch, PC_ARCH_X86);
    CHECK(!pc_machine_of(PC_ARCH_RISCV64, &narrow));
    CHECK(!pc_machine_of(PC_ARCH_X86_64, &none));
    CHECK(!pc_machine_of(PC_ARCH_UNKNOWN, &odd));
}

PC_TEST_MAIN(TEST(test_places_refer_to_the_callee), TEST(test_a_link_register_serves_once),
             TEST(test_a_frame_record_gives_back_the_stack_pointer), TEST(test_equal_rows_are_one_rule),
             TEST(test_machines))
