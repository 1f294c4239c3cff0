#include "compiler/compile/elf_file.h"

#include <cstring>
#include <stdexcept>

#include <elf.h>

#include "common/base/error.h"
#include "common/base/files.h"

namespace davsim::compile {
namespace {

template <typename Row>
std::vector<Row> table_at(const std::string& bytes, uint64_t offset, uint64_t size_bytes) {
    if (offset > bytes.size() || size_bytes > bytes.size() - offset) {
        throw std::runtime_error("an object file is cut short");
    }
    std::vector<Row> table(size_bytes / sizeof(Row));
    bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(Row), offset);
    return table;
}

} // namespace

ElfFile read_elf(const std::filesystem::path& path) {
    const std::string bytes = read_file(path);
    if (!bytes.starts_with(ELFMAG) || bytes[EI_CLASS] != ELFCLASS64) {
        throw InputError("the compiler does not make 64-bit ELF files");
    }
    const Elf64_Ehdr header = table_at<Elf64_Ehdr>(bytes, 0, sizeof(Elf64_Ehdr))[0];
    if (header.e_shnum == 0) {
        throw InputError("a source has too many functions: the limit is about 20,000");
    }
    const auto sections = table_at<Elf64_Shdr>(bytes, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto name_in = [&](uint32_t table, uint32_t offset) {
        return &bytes.at(sections.at(table).sh_offset + offset);
    };

    ElfFile file;
    file.sections.resize(sections.size());
    for (size_t i = 0; i < sections.size(); ++i) {
        const Elf64_Shdr& section = sections[i];
        file.sections[i].name = name_in(header.e_shstrndx, section.sh_name);
        file.sections[i].is_retained = (section.sh_flags & SHF_GNU_RETAIN) != 0;
        if (section.sh_type == SHT_SYMTAB) {
            for (const Elf64_Sym& symbol : table_at<Elf64_Sym>(bytes, section.sh_offset, section.sh_size)) {
                file.symbols.push_back({.name = name_in(section.sh_link, symbol.st_name),
                                        .value = symbol.st_value,
                                        .size = symbol.st_size,
                                        .section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : 0U,
                                        .is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC,
                                        .is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
            }
        } else if (section.sh_type == SHT_RELA && header.e_type == ET_REL) {
            for (const Elf64_Rela& relocation : table_at<Elf64_Rela>(bytes, section.sh_offset, section.sh_size)) {
                file.sections.at(section.sh_info).references.push_back(ELF64_R_SYM(relocation.r_info));
            }
        }
    }
    return file;
}

} // namespace davsim::compile
