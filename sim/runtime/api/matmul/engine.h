// Computes base blocks on a Cube core. All of the core's Matmul objects share it, as they share L1 and L0.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "davsim/intrinsics/cube.h"
#include "runtime/api/matmul/hazards.h"
#include "runtime/api/matmul/operand.h"

namespace davsim::mm {

/// How a tile's product joins L0C.
struct Summing {
    bool adds = false;           ///< To the object's previous tile
    bool is_final = true;        ///< Nothing more is added before it leaves, which the unit flag needs to know
    std::optional<Address> into; ///< The kernel's own part of L0C
};

class Engine {
public:
    Engine() = default;
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    /// The start of L1 holds the kernel's own buffers.
    void reserve_l1(uint64_t bytes) { reserved_l1_bytes_ = std::max(reserved_l1_bytes_, bytes); }

    void multiply(const Problem& problem, const Tile& tile, const Summing& summing = {});
    /// Sends out the object's last tile.
    void deliver(const Problem& problem, const Output& output);
    /// Forgets the object's last tile.
    void drop(const Pass& owner);
    void drop_all_of(uint32_t sub_block);
    /// Orders the kernel's own use of L1 and L0 behind the engine's.
    void release_buffers();

    /// Whether a tile of this Vector core has yet to leave L0C.
    bool holds_tile_of(uint32_t sub_block) const;

    /// Around an instruction on `writer` that fills one of the kernel's own buffers in L1.
    void before_l1_write(Pipe writer) { (writer == Pipe::Mte2 ? l1_read_ : l1_read_before_output_).pass(); }
    void after_l1_write(Pipe writer) { (writer == Pipe::Mte2 ? l1_loaded_ : l1_output_).pass(); }

private:
    /// A product in L0C.
    struct Sum {
        Pass owner;
        Tile tile;
        Address at;
        int64_t bytes = 0;
        bool by_unit_flag = false;
        bool delivered = false;
    };
    /// A block in L1 that the steps are reading.
    struct Resident {
        Block block;
        Address at;
    };
    /// Of A and B, and then of their MX scales.
    using Residents = std::array<Resident, 4>;
    struct Plan;

    Plan plan_for(const Problem& problem) const;
    Sum* sum_of(const Pass& owner);
    Address place_sum(const Problem& problem, const Tile& tile, const Summing& summing, bool by_unit_flag);
    /// Makes `block` of an Operand, or of its Scales, resident in L1. `place` is its index in Residents. True if that
    /// took a load.
    template <typename Loaded>
    bool fetch(const Problem& problem, const Loaded& loaded, size_t place, Resident& resident, const Block& block);
    Address load_bias(const Problem& problem, const Plan& plan, const Tile& tile);
    void load_scales(const Problem& problem, Address scales, const Tile& tile);
    void step(const Plan& plan, const Residents& blocks, const Tile& part, Address c, const cube::Product& product,
              Address bias);

    Fence l1_loaded_{Pipe::Mte2, Pipe::Mte1};
    Fence l1_read_{Pipe::Mte1, Pipe::Mte2};
    Fence l0_loaded_{Pipe::Mte1, Pipe::Cube};
    Fence l0_read_{Pipe::Cube, Pipe::Mte1};
    Fence summed_{Pipe::Cube, Pipe::Fixpipe};
    Fence drained_{Pipe::Fixpipe, Pipe::Cube};
    Fence scales_loaded_{Pipe::Mte2, Pipe::Fixpipe};
    Fence scales_read_{Pipe::Fixpipe, Pipe::Mte2};
    Fence l1_output_{Pipe::Fixpipe, Pipe::Mte1};
    Fence l1_read_before_output_{Pipe::Mte1, Pipe::Fixpipe};

    Pieces l1_;
    std::array<Pieces, 2> l0_;
    Pieces l0c_;
    Pieces bias_table_;
    std::vector<Sum> sums_;
    /// Whether a tile has left L0C by the unit flag. That orders only later products which use the unit flag too, so
    /// any other must first pass `drained_`.
    bool left_by_unit_flag_ = false;

    /// These count the uses of buffers that take turns.
    std::array<uint64_t, 4> l1_turn_{};
    uint64_t l0_turn_ = 0;
    uint64_t tile_turn_ = 0;
    uint64_t reserved_l1_bytes_ = 0;
    Site last_site_ = nullptr;
};

} // namespace davsim::mm
