// Interns the shapes and sites of one launch, so that an instruction is described once however often it runs. The key
// is the call's site, the operation's type and the operation's bytes. A small cache, indexed by the site, stands before
// the hash table and answers nearly every call.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/isa/crossing.h"
#include "davsim/intrinsics/library.h"
#include "runtime/execute/operation.h"

namespace davsim::execute {

/// All the regions of one operand together.
struct OperandUse {
    bool used = false;
    bool reads = false;
    bool writes = false;
    Memory memory = Memory::Ub;
    uint32_t alignment_bytes = 1;
    isa::ByteRange span; ///< From the operand's address
    /// If it is in the memory of other cores of the block.
    std::optional<isa::Places> elsewhere{};
};

struct InternedShape {
    Site site = nullptr;
    const OperationType* type = nullptr;
    std::vector<std::byte> operation;
    uint32_t index = 0;
    isa::Shape shape;
    std::array<OperandUse, 3> operands;
    std::vector<isa::Region> compact_regions; ///< The shape's, each in the fewest runs
    std::array<bool, 2> runs_on{};            ///< By CoreKind: the core has its pipes and memories
    bool is_own_step = false;                 ///< See OwnSteps
    std::vector<isa::Region> garbage;         ///< Of what it writes, the bytes that the chip leaves undefined
};

/// Any instruction that computes no values.
struct Control {
    isa::Opcode opcode = isa::Opcode::ScalarWork;
    Pipe pipe = Pipe::Scalar;
    LibraryCost cost = LibraryCost::None;
    Memory memory = Memory::Global;
    isa::Access access = isa::Access::Read;
    uint8_t bytes = 0;
    isa::FlagShape flag;
    isa::ScalarShape scalar;
    uint8_t padding = 0; ///< Operations are compared as bytes

    isa::Shape describe() const;
    void apply(const Operands&) const {}
};

bool core_has(CoreKind core, Pipe pipe);
bool core_has(CoreKind core, Memory memory);
template <typename Part>
bool core_has(const CoreInfo& core, Part part) {
    return core.kernel == KernelKind::Unified || core_has(core.core, part);
}

class ShapeTable {
public:
    explicit ShapeTable(KernelKind kernel) : kernel_(kernel) {}

    const InternedShape& intern(Site site, const OperationType& type, const void* operation) {
        for (const InternedShape* recent : recent_[slot_of(site)]) {
            if (recent && recent->site == site && recent->type == &type &&
                std::memcmp(recent->operation.data(), operation, type.bytes) == 0) {
                return *recent;
            }
        }
        return find_or_add(site, type, operation);
    }
    const InternedShape& intern(Site site, const Control& control) {
        return intern(site, operation_type<Control>, &control);
    }

    const InternedShape& operator[](uint32_t index) const { return shapes_[index]; }
    size_t size() const { return shapes_.size(); }
    uint32_t site_index(Site site);

    const std::vector<Site>& sites() const { return sites_; }
    std::vector<isa::Shape> shapes() const;

private:
    static constexpr size_t recent_slots = 1024;
    static size_t slot_of(Site site) { return (reinterpret_cast<uint64_t>(site) >> 2) % recent_slots; }
    const InternedShape& find_or_add(Site site, const OperationType& type, const void* operation);
    const InternedShape& add(Site site, const OperationType& type, const void* operation);

    KernelKind kernel_;
    /// Two for each line, since a double-buffered loop takes turns between two flags.
    std::array<std::array<const InternedShape*, 2>, recent_slots> recent_{};
    std::unordered_map<std::string, const InternedShape*> by_key_;
    std::string key_;
    std::deque<InternedShape> shapes_;
    std::unordered_map<Site, uint32_t> site_indices_;
    std::vector<Site> sites_;
};

} // namespace davsim::execute
