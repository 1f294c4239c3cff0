// Symbolises an address with libdw. Units and functions are indexed by their own ranges, since Clang writes no
// .debug_aranges. The unit's line table gives the innermost line, and a descent through the function's inlined
// subroutines gives their callers.
#include "tools/driver/debug_info.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include "common/base/process.h"

namespace davsim::driver {
namespace {

/// Entries of the debug information, by the code that they cover.
class RangeIndex {
public:
    void add(Dwarf_Die* entry) {
        Dwarf_Addr base = 0;
        Dwarf_Addr begin = 0;
        Dwarf_Addr end = 0;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &begin, &end)) > 0;) {
            // A linker leaves the code that it drops at 0 or 1.
            if (begin > 1 && begin < end) {
                by_end_.try_emplace(end, begin, *entry);
            }
        }
    }

    Dwarf_Die* holding(Dwarf_Addr address) {
        const auto found = by_end_.upper_bound(address);
        return found != by_end_.end() && found->second.first <= address ? &found->second.second : nullptr;
    }

private:
    std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> by_end_;
};

/// The lines of a dropped function count from address 0, and libdw would sort those of a long one in among the lines
/// of real code. So each sequence that starts at 0 is moved far away, in this process's copy of the file.
void move_dropped_lines_away(Elf* elf) {
    using namespace std::string_view_literals;
    constexpr std::string_view set_address_to_zero = "\0\x09\x02\0\0\0\0\0\0\0\0"sv;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        if (elf_strptr(elf, names, elf64_getshdr(section)->sh_name) == ".debug_line"sv) {
            const Elf_Data& data = *elf_getdata(section, nullptr);
            const std::span bytes(static_cast<char*>(data.d_buf), data.d_size);
            while (const auto found = std::ranges::search(bytes, set_address_to_zero)) {
                found.back() = 0x40;
            }
        }
    }
}

Dwarf_Word number_of(Dwarf_Die* entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

SourcePoint point_in(Dwarf_Die* unit, const char* file, uint64_t line, uint64_t column) {
    Dwarf_Attribute attribute;
    const char* directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    const std::string path = file == nullptr ? "" : std::filesystem::path(directory ? directory : "") / file;
    return {{path, static_cast<uint32_t>(line)}, static_cast<uint32_t>(column)};
}

/// Innermost first.
void add_inlined_calls(Dwarf_Die* unit, Dwarf_Die* scope, Dwarf_Addr address, std::vector<SourcePoint>& frames) {
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) != 1) {
            continue;
        }
        add_inlined_calls(unit, &child, address, frames);
        Dwarf_Files* files = nullptr;
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine && dwarf_getsrcfiles(unit, &files, nullptr) == 0) {
            frames.push_back(point_in(unit, dwarf_filesrc(files, number_of(&child, DW_AT_call_file), nullptr, nullptr),
                                      number_of(&child, DW_AT_call_line), number_of(&child, DW_AT_call_column)));
        }
        return;
    }
}

} // namespace

struct DebugInfo::State {
    Descriptor file;
    std::unique_ptr<Elf, int (*)(Elf*)> elf{elf_begin(file.number(), ELF_C_READ_MMAP_PRIVATE, nullptr), elf_end};
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf{elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr,
                                                  dwarf_end};
    RangeIndex units{};
    RangeIndex functions{};
};

DebugInfo::DebugInfo(const std::string& file) {
    elf_version(EV_CURRENT);
    state_ = std::make_unique<State>(State{Descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC))});
    if (!state_->dwarf) {
        return;
    }
    move_dropped_lines_away(state_->elf.get());
    const auto add_function = [](Dwarf_Die* function, void* index) -> int {
        static_cast<RangeIndex*>(index)->add(function);
        return DWARF_CB_OK;
    };
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr;
         dwarf_get_units(state_->dwarf.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
        state_->units.add(&unit);
        dwarf_getfuncs(&unit, add_function, &state_->functions, 0);
    }
}

DebugInfo::~DebugInfo() = default;

std::vector<SourcePoint> DebugInfo::frames_at(uint64_t address) const {
    std::vector<SourcePoint> frames;
    Dwarf_Die* unit = state_->units.holding(address);
    if (Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr) {
        int line = 0;
        int column = 0;
        dwarf_lineno(row, &line);
        dwarf_linecol(row, &column);
        frames.push_back(point_in(unit, dwarf_linesrc(row, nullptr, nullptr), line, column));
    }
    // With only line tables, a function that inlines nothing has no entry.
    if (Dwarf_Die* function = state_->functions.holding(address)) {
        Dwarf_Die own_unit;
        add_inlined_calls(dwarf_diecu(function, &own_unit, nullptr, nullptr), function, address, frames);
    }
    return frames;
}

} // namespace davsim::driver
