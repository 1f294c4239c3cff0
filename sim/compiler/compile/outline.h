// The kernels and structs that a source declares. It finds names only: what they are is left to the compiler.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/compile/syntax.h"

namespace davsim::compile {

class Outline {
public:
    struct Kernel {
        std::string name; ///< With its namespaces
        KernelDeclaration declaration;
    };
    struct Member {
        std::string_view name;
        int type = 0; ///< The struct that its declaration names, or 0
    };
    /// Structs of one name count as one, with the members of all. A word that only looks like a member may be among
    /// them.
    struct Struct {
        std::string_view name;
        std::vector<Member> members;
    };
    /// A struct that is no template, at the scope of a namespace.
    struct Definition {
        std::string name; ///< With its namespaces
        int type = 0;
        bool is_users = false;
    };

    explicit Outline(const TranslationUnit& unit);

    /// Those with a body.
    const std::vector<Kernel>& kernels() const { return kernels_; }
    const std::vector<Definition>& definitions() const { return definitions_; }
    /// Types are numbered from 1, and 0 stands for none.
    const Struct& at(int type) const { return structs_[type]; }
    /// The struct that a name or an alias stands for, or 0.
    int type_named(std::string_view name) const;
    /// The struct that a declaration's type is, or points to; or 0.
    int type_in(TokenRange span) const;

private:
    void scan_namespace(TokenRange span, const std::string& scope);
    /// These take the first token and give the last.
    size_t scan_struct(size_t keyword, int& type);
    size_t scan_alias(size_t keyword);
    void scan_members(TokenRange span, int owner);

    const TranslationUnit& unit_;
    std::vector<Kernel> kernels_;
    std::vector<Struct> structs_{1};
    std::map<std::string_view, int> types_;
    std::vector<Definition> definitions_;
};

} // namespace davsim::compile
