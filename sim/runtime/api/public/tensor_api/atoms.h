// The tensor API's Copy and Mmad. An atom's type has the path and the traits, and its value the parameters.
#pragma once

#include "tensor_api/views.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL, MX };

struct CopyL0C2GMTrait {
    DAVSIM_INLINE constexpr CopyL0C2GMTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false,
                                            bool split = false)
        : roundMode(rounding), enableRelu(relu), enableChannelSplit(split) {}

    RoundMode roundMode;
    bool enableRelu;
    bool enableChannelSplit;
};

struct CopyL0C2UBTrait : CopyL0C2GMTrait {
    DAVSIM_INLINE constexpr CopyL0C2UBTrait(RoundMode rounding = RoundMode::DEFAULT, bool relu = false,
                                            bool split = false, DualDstMode dual = DUAL_DST_DISABLE)
        : CopyL0C2GMTrait(rounding, relu, split), dualDstCtl(dual) {}

    DualDstMode dualDstCtl;
};

struct MmadTrait {
    DAVSIM_INLINE constexpr MmadTrait(int32_t offset = 0, bool aligned = false, bool fromBiasTable = false,
                                      bool noGemv = true, MmadType type = MmadType::NORMAL)
        : fmOffset(offset), kDirectionAlign(aligned), cmatrixSource(fromBiasTable), disableGemv(noGemv),
          mmadType(type) {}

    int32_t fmOffset;     ///< The manual gives it no effect
    bool kDirectionAlign; ///< Likewise
    bool cmatrixSource;
    bool disableGemv;
    MmadType mmadType;
};

struct FixpipeParams {
    DAVSIM_INLINE constexpr FixpipeParams(uint8_t unit = 0, bool subBlock = false)
        : unitFlag(unit), subBlockId(subBlock) {}

    uint8_t unitFlag;
    bool subBlockId;
};

struct MmadParams {
    DAVSIM_INLINE constexpr MmadParams() {}
    DAVSIM_INLINE constexpr MmadParams(int64_t rows, int64_t columns, int64_t depth, uint8_t unit, bool fromZero)
        : m(davsim::narrow<uint16_t>(rows, "m")), n(davsim::narrow<uint16_t>(columns, "n")),
          k(davsim::narrow<uint16_t>(depth, "k")), unitFlag(unit), cmatrixInitVal(fromZero) {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixInitVal = false;
};

template <typename T>
struct Img2ColParams : davsim::ascendc::Load3dFields {
    bool transpose = false;
    T padValue = 0;
};

} // namespace AscendC::Te

namespace davsim::te {

struct NoTrait {};

template <typename Trait>
struct DefaultTrait {
    using TraitType = Trait;
    static constexpr Trait value{};
};

template <typename To, typename From, auto lowered, typename Trait = NoTrait>
struct Path {
    using DavsimTo = To;
    using DavsimFrom = From;
    using DavsimTrait = DefaultTrait<Trait>;
    static constexpr auto davsim_lowered = lowered;
};

template <typename ChosenOperation, typename ChosenTrait, typename ChosenParams>
struct Choices {
    using Operation = ChosenOperation;
    using Trait = ChosenTrait;
    using Params = ChosenParams;
};

template <template <typename> class Atom, typename Chosen>
struct AtomBase {
    template <typename Params>
    DAVSIM_INLINE constexpr Atom<Choices<typename Chosen::Operation, typename Chosen::Trait, Params>>
    with(const Params& params) const {
        return {{params}};
    }

    typename Chosen::Params davsim_params{};
};

} // namespace davsim::te

namespace AscendC::Te {

#define DAVSIM_PATH(Name, To, From, lowered, ...)                                                                      \
    struct Name : davsim::te::Path<Location::To, Location::From, davsim::te::lowered, __VA_ARGS__> {};                 \
    using Name##TraitDefault = Name::DavsimTrait;
// clang-format off
DAVSIM_PATH(CopyGM2L1, L1, GM, copy_for_cube, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12L0A, L0A, L1, copy_for_cube, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12L0B, L0B, L1, copy_for_cube, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12BT, BIAS, L1, copy_for_cube, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12FB, FIXBUF, L1, copy_for_cube, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12L0ScaleA, L0ScaleA, L1, copy_scales, davsim::te::NoTrait)
DAVSIM_PATH(CopyL12L0ScaleB, L0ScaleB, L1, copy_scales, davsim::te::NoTrait)
DAVSIM_PATH(CopyL0C2GM, GM, L0C, copy_out, CopyL0C2GMTrait)
DAVSIM_PATH(CopyL0C2UB, UB, L0C, copy_out, CopyL0C2UBTrait)
DAVSIM_PATH(CopyGM2UB, UB, GM, copy_for_vector, davsim::te::NoTrait)
DAVSIM_PATH(CopyUB2GM, GM, UB, copy_for_vector, davsim::te::NoTrait)
#undef DAVSIM_PATH

struct MmadOperation {};
// clang-format on
using MmadTraitDefault = davsim::te::DefaultTrait<MmadTrait>;

template <typename Chosen>
struct CopyAtom : davsim::te::AtomBase<CopyAtom, Chosen> {};
template <typename Chosen>
struct MmadAtom : davsim::te::AtomBase<MmadAtom, Chosen> {};

template <typename Operation, typename Trait = typename Operation::DavsimTrait>
DAVSIM_INLINE constexpr CopyAtom<davsim::te::Choices<Operation, Trait, FixpipeParams>> MakeCopy(const Operation&,
                                                                                                const Trait& = {}) {
    return {};
}
template <typename Trait = MmadTraitDefault>
DAVSIM_INLINE constexpr MmadAtom<davsim::te::Choices<MmadOperation, Trait, MmadParams>> MakeMmad(const MmadOperation&,
                                                                                                 const Trait& = {}) {
    return {};
}

/// On the way out of L0C, `quant` may be one scale, or a tensor in L1 of one for each column.
template <typename Chosen, typename To, typename From, typename... Quant>
DAVSIM_INLINE void Copy(const CopyAtom<Chosen>& atom, const BaseTensor<To>& dst, const BaseTensor<From>& src,
                        const Quant&... quant) {
    using Operation = typename Chosen::Operation;
    constexpr bool leaves_l0c = std::is_same_v<typename Operation::DavsimFrom, Location::L0C>;
    static_assert(sizeof...(Quant) <= (leaves_l0c ? 1 : 0), "only a Copy out of L0C takes a fourth argument");
    const davsim::te::Matrices to = dst.template davsim_matrices<typename Operation::DavsimTo>();
    const davsim::te::Matrices from = src.template davsim_matrices<typename Operation::DavsimFrom>();
    if constexpr (leaves_l0c) {
        constexpr auto trait = Chosen::Trait::value;
        davsim::te::Drain drain;
        drain.is_hybrid = trait.roundMode == RoundMode::HYBRID;
        drain.fields.reluEn = trait.enableRelu;
        drain.fields.isChannelSplit = trait.enableChannelSplit;
        drain.fields.unitFlag = atom.davsim_params.unitFlag;
        drain.fields.subBlockId = atom.davsim_params.subBlockId;
        if constexpr (std::is_same_v<Operation, CopyL0C2UB>) {
            drain.fields.dualDstCtl = trait.dualDstCtl;
        }
        davsim::te::Matrices scales;
        if constexpr ((std::is_integral_v<Quant> || ...)) {
            drain.scaling = davsim::cube::Scaling::Uniform;
            drain.fields.deqScalar = (quant, ...);
        } else if constexpr (sizeof...(Quant) == 1) {
            drain.scaling = davsim::cube::Scaling::PerColumn;
            scales = (quant.template davsim_matrices<Location::L1>(), ...);
        }
        davsim::te::copy_out(to, from, drain, scales);
    } else if constexpr (std::is_base_of_v<davsim::ascendc::Load3dFields, typename Chosen::Params>) {
        static_assert(std::is_same_v<Operation, CopyL12L0A>, "Img2ColParams are for CopyL12L0A");
        davsim::ascendc::Load3dFields window = atom.davsim_params;
        window.enTranspose = atom.davsim_params.transpose;
        davsim::te::copy_windows(to, from, window, davsim::bits_of_value(atom.davsim_params.padValue));
    } else {
        Operation::davsim_lowered(to, from);
    }
}

template <typename Chosen, typename C, typename A, typename B, typename... Bias>
DAVSIM_INLINE void Mmad(const MmadAtom<Chosen>& atom, const BaseTensor<C>& dst, const BaseTensor<A>& fm,
                        const BaseTensor<B>& filter, const BaseTensor<Bias>&... bias) {
    using Sum = typename BaseTensor<C>::valueType;
    static_assert(sizeof...(Bias) <= 1 && (std::is_same_v<typename BaseTensor<Bias>::valueType, Sum> && ...),
                  "Mmad takes one bias, of the result's type");
    constexpr MmadTrait trait = Chosen::Trait::value;
    constexpr bool has_bias = sizeof...(Bias) == 1;
    const MmadParams& given = atom.davsim_params;
    const davsim::Address table[] = {bias.template davsim_address<Location::BIAS>()..., {}};
    davsim::cube::ascendc_mmad(
        dst.template davsim_address<Location::L0C>(), fm.template davsim_address<Location::L0A>(),
        filter.template davsim_address<Location::L0B>(), has_bias ? table : nullptr,
        {davsim::type_of<Sum>, davsim::type_of<typename BaseTensor<A>::valueType>,
         davsim::type_of<typename BaseTensor<B>::valueType>},
        {given.m, given.n, given.k, given.unitFlag, trait.cmatrixSource, given.cmatrixInitVal && !has_bias},
        {false, trait.mmadType == MmadType::MX, trait.disableGemv});
}

} // namespace AscendC::Te
