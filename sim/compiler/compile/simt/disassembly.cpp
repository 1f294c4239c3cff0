#include "compiler/compile/simt/disassembly.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <string>

#include "common/base/text.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

using Kind = MachineInstruction::Kind;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool mentions_part(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

uint32_t hexadecimal(std::string_view text) {
    uint32_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value, 16);
    return value;
}

size_t place_of(std::string_view name) { return std::hash<std::string_view>{}(name); }

/// One place for all the widths of a register; 0 if the word is no register.
size_t register_of(std::string_view word, bool is_x86) {
    const size_t digits = word.find_first_of("0123456789");
    if (digits != std::string_view::npos && digits > 0) {
        const std::string number(word.substr(digits, word.find_first_not_of("0123456789", digits) - digits));
        const bool is_general = is_one_of(word.substr(0, digits), {"%r", "x", "w"});
        return is_x86 && word[0] != '%' ? 0 : place_of((is_general ? "r" : "v") + number);
    }
    if (!word.starts_with('%') || word.size() < 3) {
        return 0;
    }
    word.remove_prefix(word[1] == 'r' || word[1] == 'e' ? 2 : 1);
    return place_of(word.substr(0, is_one_of(word.substr(0, 2), {"si", "di", "bp", "sp", "ip"}) ? 2 : 1));
}

std::vector<size_t> registers_in(std::string_view operand, bool is_x86) {
    std::vector<size_t> registers;
    for (size_t at = 0; at < operand.size(); ++at) {
        const size_t end = std::min(operand.find_first_of("()[]{}, .", at), operand.size());
        if (const size_t found = register_of(operand.substr(at, end - at), is_x86)) {
            registers.push_back(found);
        }
        at = end;
    }
    return registers;
}

std::vector<std::string_view> split_operands(std::string_view text) {
    std::vector<std::string_view> operands;
    int depth = 0;
    for (size_t begin = 0, i = 0; !text.empty() && i <= text.size(); ++i) {
        if (i == text.size() || (text[i] == ',' && depth == 0)) {
            operands.push_back(trim(text.substr(begin, i - begin)));
            begin = i + 1;
        } else {
            depth += int(text[i] == '(' || text[i] == '[') - int(text[i] == ')' || text[i] == ']');
        }
    }
    return operands;
}

Kind kind_of_mnemonic(std::string_view name, std::string_view operands) {
    if (is_one_of(name, {"call", "bl", "blr"})) {
        return Kind::Call;
    }
    if (is_one_of(name, {"jmp", "b"})) {
        return Kind::Jump;
    }
    if (is_one_of(name, {"ret", "br", "ud2", "brk", "hlt", "int3"})) {
        return Kind::Return;
    }
    if (starts_with_any(name, {"j", "b.", "cbz", "cbnz", "tbz", "tbnz"})) {
        return Kind::Branch;
    }
    if (mentions_part(name, "div") || mentions_part(name, "sqrt")) {
        return Kind::Division;
    }
    // The host spills around each hook, and widens `half` to compute on it.
    const bool is_host_only =
        starts_with_any(name,
                        {"mov",    "vmov",   "fmov",     "push",   "pop",   "nop",   "xchg",  "endbr", "leave", "cs",
                         "data16", "vzero",  "vcvtph",   "vinser", "vpins", "vpext", "vpxor", "vxor",  "pxor",  "clt",
                         "cqt",    "vpblen", "vcvtps2p", "ld",     "st",    "adr",   "sxt",   "uxt",   "bti"}) &&
        name != "popcnt";
    const bool uses_own_memory = mentions_part(operands, "%rip") || operands.ends_with("%rsp") ||
                                 operands.starts_with("sp,") || (name == "lea" && mentions_part(operands, "%rsp"));
    return is_host_only || (uses_own_memory && is_one_of(name, {"lea", "add", "sub", "and"})) ? Kind::Move
                                                                                              : Kind::Arithmetic;
}

void read_operands(MachineInstruction& instruction, std::string_view name, std::string_view text, bool is_x86) {
    const std::vector<std::string_view> operands = split_operands(text);
    // x86 writes its last operand and AArch64 its first, bar stores.
    const size_t written = is_x86 || name.starts_with("st") ? operands.size() - 1 : 0;
    const bool only_compares = starts_with_any(name, {"cmp", "test", "vucomi", "vcomi", "ucomi", "fcmp", "tst"});
    const bool replaces = !is_x86 || starts_with_any(name, {"mov", "v", "lea", "cvt"}) || operands.size() > 2;
    const bool zeroes = operands.size() == 2 && operands[0] == operands[1] && mentions_part(name, "xor");
    for (size_t i = 0; i < operands.size(); ++i) {
        const std::string_view operand = operands[i];
        const bool is_memory = name != "lea" && operand.find_first_of("([") != std::string_view::npos;
        const bool on_stack = is_memory && (mentions_part(operand, "(%rsp)") || operand.starts_with("[sp"));
        const std::vector<size_t> places = on_stack ? std::vector{place_of(operand)} : registers_in(operand, is_x86);
        const bool is_written = i == written && !only_compares;
        if (is_written && !places.empty() && (on_stack || !is_memory)) {
            instruction.destination = places.front();
        }
        if (!zeroes && !(is_written && replaces)) {
            instruction.sources.insert(instruction.sources.end(), places.begin(), places.end());
            instruction.reads_memory |= is_memory && !on_stack && !mentions_part(operand, "%rip");
        }
    }
}

/// "    1139:\tcall   1030 <expf@plt>"
MachineInstruction read_instruction(std::string_view line, bool is_x86) {
    const size_t colon = line.find(':');
    std::string_view text = trim(line.substr(colon + 1));
    text = trim(text.substr(0, text.find(is_x86 ? " # " : "//")));
    const std::string_view name = text.substr(0, text.find_first_of(" \t"));
    const std::string_view operands = trim(text.substr(name.size()));
    MachineInstruction instruction{.offset = hexadecimal(trim(line.substr(0, colon))),
                                   .kind = kind_of_mnemonic(name, operands)};
    if (instruction.kind < Kind::Call) {
        read_operands(instruction, name, operands, is_x86);
    } else if (const size_t symbol = operands.find(" <"); symbol != std::string_view::npos) {
        instruction.target = hexadecimal(operands.substr(operands.substr(0, symbol).rfind(' ') + 1));
        instruction.callee = operands.substr(symbol + 2, operands.size() - symbol - 3);
    }
    return instruction;
}

} // namespace

bool is_first_argument(size_t place) { return place == register_of("%rdi", true) || place == register_of("x0", false); }

std::vector<MachineFunction> read_disassembly(std::string_view listing) {
    std::vector<MachineFunction> functions;
    bool is_x86 = false;
    while (!listing.empty()) {
        const std::string_view line = listing.substr(0, listing.find('\n'));
        listing.remove_prefix(std::min(line.size() + 1, listing.size()));
        if (line.ends_with("x86-64")) {
            is_x86 = true;
        } else if (line.ends_with(">:")) {
            functions.emplace_back();
        } else if (!functions.empty() && mentions_part(line, ":\t")) {
            functions.back().push_back(read_instruction(line, is_x86));
        }
    }
    return functions;
}

} // namespace davsim::compile
