// The symbols of an object file, executable or module, and which of them each section refers to.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace davsim::compile {

struct ElfSymbol {
    std::string name;
    uint64_t value = 0;
    uint64_t size = 0;
    uint32_t section = 0; ///< 0 if another file defines it
    bool is_function = false;
    bool is_local = false;
};

struct ElfSection {
    std::string name;
    std::vector<uint32_t> references; ///< Symbols, by index. Only in object files.
    bool is_retained = false;         ///< The linker keeps it though nothing refers to it
};

struct ElfFile {
    std::vector<ElfSymbol> symbols;
    std::vector<ElfSection> sections;
};

/// For what the compiler just made on this machine: 64 bits, in the host's byte order.
ElfFile read_elf(const std::filesystem::path& path);

} // namespace davsim::compile
