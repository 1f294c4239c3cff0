// The Matmul class. Its template arguments become one constant, a Spec, and its setters fill in a Settings (see
// matmul_calls.h). The calls that do work pass those to the prebuilt engine in sim/runtime/api/matmul. docs/matmul.md
// says which instructions that issues.
#pragma once

#include "ascendc/matmul_policy.h"
#include "davsim/intrinsics/cube.h"

namespace AscendC {

class TPipe;

struct DataCopyOutParams {
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

template <davsim::mm::CopyOut DataCopyOut = nullptr, davsim::mm::CopyIn CopyA1 = nullptr,
          davsim::mm::CopyIn CopyB1 = nullptr>
struct MatmulCallBackFunc {
    static constexpr davsim::mm::Callbacks davsim_callbacks{DataCopyOut, CopyA1, CopyB1};
};

/// The type that L0C holds for operands of type `T`.
template <typename T>
struct GetMmDstType {
    using Type =
        std::conditional_t<davsim::cube::sum_type_of(davsim::type_of<T>) == davsim::DataType::I32, int32_t, float>;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

/// Runs on the Cube core that calls it, unless REGIST_MATMUL_OBJ has made that core a server.
template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl {
    using Input = davsim::mm::Input;
    using Policy = MATMUL_POLICY<config, MatmulImpl, A, B, C, Bias>;

public:
    using SrcT = typename A::T;
    using SrcAT = typename A::T;
    using SrcBT = typename B::T;
    using DstT = typename C::T;
    using BiasT = typename Bias::T;

    DAVSIM_INLINE void Init(const TCubeTiling* tiling, TPipe* = nullptr) {
        if constexpr (davsim::mm::has_own_modules<Policy>) {
            davsim::unsupported("A Matmul policy with modules of its own",
                                "use one of the library's policies, or load the operands in callbacks");
        }
        davsim_settings.tiling = tiling != nullptr ? *tiling : TCubeTiling();
        davsim::cube::matmul_init(davsim_settings);
    }
    DAVSIM_INLINE void End() { davsim::cube::matmul_end(davsim_settings); }

    DAVSIM_INLINE void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    DAVSIM_INLINE void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
        require<spec.fixed.cfg.enableSetOrgShape>("SetOrgShape", "enableSetOrgShape");
        davsim::cube::matmul_check_org_shape(davsim_settings);
        davsim_settings.tiling.M = m;
        davsim_settings.tiling.N = n;
        davsim_settings.tiling.Ka = ka;
        davsim_settings.tiling.Kb = kb;
        davsim_settings.c_pitch = kc;
        davsim_settings.has_org_shape = true;
    }
    DAVSIM_INLINE void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    DAVSIM_INLINE void SetTail(int m = -1, int n = -1, int k = -1) {
        require<spec.fixed.cfg.enableSetTail>("SetTail or SetSingleShape", "enableSetTail");
        TCubeTiling& tiling = davsim_settings.tiling;
        tiling.singleCoreM = m == -1 ? tiling.singleCoreM : m;
        tiling.singleCoreN = n == -1 ? tiling.singleCoreN : n;
        tiling.singleCoreK = k == -1 ? tiling.singleCoreK : k;
        davsim_settings.restart = true;
    }

    DAVSIM_INLINE void SetTensorA(const GlobalTensor<SrcAT>& a, bool transposed = false) {
        set(Input::MatrixA, a, transposed);
    }
    DAVSIM_INLINE void SetTensorA(const LocalTensor<SrcAT>& a, bool transposed = false) {
        set(Input::MatrixA, a, transposed);
    }
    DAVSIM_INLINE void SetTensorB(const GlobalTensor<SrcBT>& b, bool transposed = false) {
        set(Input::MatrixB, b, transposed);
    }
    DAVSIM_INLINE void SetTensorB(const LocalTensor<SrcBT>& b, bool transposed = false) {
        set(Input::MatrixB, b, transposed);
    }
    template <typename Tensor>
    DAVSIM_INLINE void SetTensorScaleA(const Tensor& scales, bool transposed = false) {
        set_scales(Input::MatrixA, scales, A::scaleFormat, transposed);
    }
    template <typename Tensor>
    DAVSIM_INLINE void SetTensorScaleB(const Tensor& scales, bool transposed = true) {
        set_scales(Input::MatrixB, scales, B::scaleFormat, transposed);
    }
    DAVSIM_INLINE void SetBias(const GlobalTensor<BiasT>& bias) { set(Input::BiasRow, bias); }
    DAVSIM_INLINE void SetBias(const LocalTensor<BiasT>& bias) { set(Input::BiasRow, bias); }
    DAVSIM_INLINE void DisableBias() { davsim_settings.inputs[Input::BiasRow].is_set = false; }
    DAVSIM_INLINE void ClearBias() { DisableBias(); }
    DAVSIM_INLINE void SetQuantVector(const GlobalTensor<uint64_t>& scales) {
        require<spec.fixed.cfg.enableQuantVector>("SetQuantVector", "enableQuantVector");
        set(Input::ScaleRow, scales);
    }
    DAVSIM_INLINE void SetQuantVector(const LocalTensor<uint64_t>& scales) {
        require<spec.fixed.cfg.enableQuantVector>("SetQuantVector", "enableQuantVector");
        set(Input::ScaleRow, scales);
    }
    DAVSIM_INLINE void SetQuantScalar(uint64_t scale) {
        require<spec.fixed.cfg.enableQuantVector>("SetQuantScalar", "enableQuantVector");
        davsim_settings.scale = scale;
        davsim_settings.has_scale = true;
        davsim_settings.inputs[Input::ScaleRow].is_set = false;
    }
    DAVSIM_INLINE void SetSparseIndex(const GlobalTensor<uint8_t>& index) { set(Input::SparseIndex, index); }
    DAVSIM_INLINE void SetHF32(bool enable = false, int32_t transMode = 0) {
        davsim_settings.hf32 = enable;
        davsim_settings.hf32_ties_away = transMode == 1;
    }
    DAVSIM_INLINE void SetBatchNum(int32_t batchA, int32_t batchB) {
        davsim_settings.batches_a = batchA;
        davsim_settings.batches_b = batchB;
    }
    DAVSIM_INLINE void SetUserDefInfo(uint64_t info) { davsim_settings.user_info = info; }
    DAVSIM_INLINE void SetSelfDefineData(uint64_t data) {
        require<spec.fixed.cfg.enableSetDefineData>("SetSelfDefineData", "enableSetDefineData");
        davsim_settings.user_data = data;
    }
    DAVSIM_INLINE void SetSubBlockIdx(uint8_t index) { davsim_settings.sub_block = index; }
    DAVSIM_INLINE uint8_t GetSubBlockIdx() const { return davsim_settings.sub_block; }
    template <typename T>
    DAVSIM_INLINE void SetWorkspace(const GlobalTensor<T>& workspace) {
        davsim_settings.workspace = {workspace.davsim_address(), true};
    }
    template <typename T>
    DAVSIM_INLINE void SetWorkspace(__gm__ const T* workspace, int /*elements*/) {
        davsim_settings.workspace = {davsim::gm(workspace), true};
    }
    /// Atlas A2 changes layouts in its copy engines, and needs no room in UB for that.
    DAVSIM_INLINE void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

    DAVSIM_INLINE void SetTensorA(SrcAT) { davsim::unsupported("A scalar as Matmul's A on Atlas A2"); }
    DAVSIM_INLINE void SetTensorB(SrcBT) { davsim::unsupported("A scalar as Matmul's B on Atlas A2"); }
    DAVSIM_INLINE void SetAntiQuantScalar(SrcT, SrcT) { davsim::unsupported("SetAntiQuantScalar on Atlas A2"); }
    DAVSIM_INLINE void SetAntiQuantVector(const LocalTensor<SrcT>&, const LocalTensor<SrcT>&) {
        davsim::unsupported("SetAntiQuantVector on Atlas A2");
    }

    template <bool sync = true>
    DAVSIM_INLINE bool Iterate(bool partialSum = false) {
        require_mode<ITERATE_MODE_NORMAL>("Iterate");
        return davsim::cube::matmul_iterate(davsim_settings, sync, partialSum, nullptr);
    }
    template <bool sync = true, typename T>
    DAVSIM_INLINE bool Iterate(bool partialSum, const LocalTensor<T>& l0c) {
        require_mode<ITERATE_MODE_NORMAL>("Iterate");
        const davsim::Address into = l0c.davsim_address();
        return davsim::cube::matmul_iterate(davsim_settings, sync, partialSum, &into);
    }

    template <bool sync = true>
    DAVSIM_INLINE void GetTensorC(const GlobalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false) {
        require<spec.fixed.cfg.enableGetTensorC>("GetTensorC", "enableGetTensorC");
        davsim::cube::matmul_get_tile(davsim_settings, {c.davsim_address(), sync, atomic, sequential}, nullptr);
    }
    template <bool sync = true>
    DAVSIM_INLINE void GetTensorC(const LocalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false) {
        require<spec.fixed.cfg.enableGetTensorC>("GetTensorC", "enableGetTensorC");
        davsim::cube::matmul_get_tile(davsim_settings, {c.davsim_address(), sync, atomic, sequential}, nullptr);
    }
    template <bool sync, bool doPad>
    DAVSIM_INLINE void GetTensorC(const LocalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false,
                                  uint32_t /*height*/ = 0, uint32_t /*width*/ = 0, uint32_t /*srcGap*/ = 0,
                                  uint32_t /*dstGap*/ = 0) {
        if constexpr (doPad) {
            davsim::unsupported("GetTensorC with doPad", "give C the format ND_ALIGN");
        }
        GetTensorC<sync>(c, atomic, sequential);
    }
    template <bool sync = true>
    DAVSIM_INLINE void GetTensorC(const GlobalTensor<DstT>& c, const LocalTensor<DstT>& local, uint8_t atomic = 0,
                                  bool sequential = false) {
        require<spec.fixed.cfg.enableGetTensorC>("GetTensorC", "enableGetTensorC");
        const davsim::Address also_to = local.davsim_address();
        davsim::cube::matmul_get_tile(davsim_settings, {c.davsim_address(), sync, atomic, sequential}, &also_to);
    }
    template <bool sync = true>
    DAVSIM_INLINE GlobalTensor<DstT> GetTensorC(uint8_t /*atomic*/ = 0, bool /*sequential*/ = false) {
        return tensor_at(davsim::cube::matmul_take_staged(davsim_settings, nullptr));
    }
    DAVSIM_INLINE void AsyncGetTensorC(const LocalTensor<DstT>& c) { GetTensorC<false>(c); }
    /// GetTensorC has already ordered the Vector unit behind its copy.
    DAVSIM_INLINE void WaitGetTensorC() {}

    template <bool sync = true>
    DAVSIM_INLINE void IterateAll(const GlobalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false,
                                  bool waitIterateAll = false, bool fakeMsg = false) {
        require_mode<ITERATE_MODE_ALL>("IterateAll");
        davsim::cube::matmul_iterate_all(davsim_settings,
                                         {c.davsim_address(), sync, atomic, sequential, waitIterateAll}, fakeMsg);
    }
    template <bool sync = true>
    DAVSIM_INLINE void IterateAll(const LocalTensor<DstT>& c, uint8_t atomic = 0) {
        require_mode<ITERATE_MODE_ALL>("IterateAll");
        davsim::cube::matmul_iterate_all(davsim_settings, {c.davsim_address(), sync, atomic}, false);
    }
    DAVSIM_INLINE void WaitIterateAll() { davsim::cube::matmul_wait(davsim_settings); }

    template <bool sync = true, bool wait = false, template <typename> class Tensor>
    DAVSIM_INLINE void IterateBatch(const Tensor<DstT>& c, uint32_t batchA, uint32_t batchB, bool sequential,
                                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t /*strideC*/ = 0,
                                    bool partialSum = false, uint8_t atomic = 0) {
        require_mode<ITERATE_MODE_BATCH>("IterateBatch");
        davsim::cube::matmul_iterate_batch(davsim_settings, {c.davsim_address(), sync, atomic, sequential, wait},
                                           {batchA, batchB, strideA, strideB, partialSum});
    }
    /// The form for a Cube core, after SetBatchNum. The bool in second place tells it from the other.
    template <template <typename> class Tensor, typename Bool, typename = std::enable_if_t<std::is_same_v<Bool, bool>>,
              typename Number>
    DAVSIM_INLINE void IterateBatch(const Tensor<DstT>& c, Bool partialSum, Number atomic, bool sequential,
                                    uint32_t strideA = 0, uint32_t strideB = 0, uint32_t /*strideC*/ = 0) {
        require_mode<ITERATE_MODE_BATCH>("IterateBatch");
        davsim::cube::matmul_iterate_batch(
            davsim_settings, {c.davsim_address(), true, static_cast<uint8_t>(atomic), sequential},
            {davsim_settings.batches_a, davsim_settings.batches_b, strideA, strideB, partialSum});
    }
    template <bool sync = true, bool wait = false>
    DAVSIM_INLINE void IterateNBatch(uint32_t rounds, uint32_t batchA, uint32_t batchB, bool sequential,
                                     uint32_t strideA = 0, uint32_t strideB = 0, uint32_t /*strideC*/ = 0) {
        require_mode<ITERATE_MODE_N_BATCH>("IterateNBatch");
        require<spec.fixed.cfg.isNBatch>("IterateNBatch", "isNBatch");
        davsim::cube::matmul_iterate_batch(davsim_settings, {davsim_settings.workspace.at, sync, 0, sequential, wait},
                                           {batchA, batchB, strideA, strideB, false, rounds});
    }
    template <bool sync = true>
    DAVSIM_INLINE GlobalTensor<DstT> GetBatchTensorC(uint32_t /*batchA*/, uint32_t /*batchB*/,
                                                     bool /*sequential*/ = false) {
        return tensor_at(davsim::cube::matmul_take_staged(davsim_settings, nullptr));
    }
    template <bool sync = true>
    DAVSIM_INLINE void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t /*batchA*/, uint32_t /*batchB*/,
                                       bool /*sequential*/ = false) {
        const davsim::Address to = c.davsim_address();
        davsim::cube::matmul_take_staged(davsim_settings, &to);
    }
    template <bool sync = true, typename... Arguments>
    DAVSIM_INLINE auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC<sync>(arguments...);
    }
    DAVSIM_INLINE void WaitIterateBatch() { davsim::cube::matmul_wait(davsim_settings); }

    davsim::mm::Settings davsim_settings{&spec};

private:
    static constexpr davsim::mm::Spec spec{davsim::mm::operand_type<A>,  davsim::mm::operand_type<B>,
                                           davsim::mm::operand_type<C>,  davsim::mm::operand_type<Bias>,
                                           davsim::mm::as_fixed(config), Callbacks::davsim_callbacks,
                                           Policy::davsim_coverage,      Policy::davsim_extra};

    /// Reports a call that the MatmulConfig has turned off with this field.
    template <bool is_enabled>
    DAVSIM_INLINE void require(const char* call, const char* field) {
        if constexpr (!is_enabled) {
            davsim::cube::matmul_report_left_out(davsim_settings, call, field);
        }
    }
    template <IterateMode mode>
    DAVSIM_INLINE void require_mode(const char* call) {
        require<(spec.fixed.cfg.iterateMode & mode) != 0>(call, "iterateMode");
        require<mode == ITERATE_MODE_ALL || !spec.fixed.cfg.enableMixDualMaster>(call, "enableMixDualMaster");
    }

    template <typename T>
    DAVSIM_INLINE void set(Input input, const GlobalTensor<T>& tensor, bool transposed = false) {
        davsim_settings.inputs[input] = {tensor.davsim_address(), true, transposed};
        davsim_settings.restart |= input <= Input::MatrixB;
    }
    template <typename T>
    DAVSIM_INLINE void set(Input input, const LocalTensor<T>& tensor, bool transposed = false) {
        davsim::cube::matmul_set_local(davsim_settings, input, tensor.davsim_view(), transposed);
    }
    template <template <typename> class Tensor, typename T>
    DAVSIM_INLINE void set_scales(Input input, const Tensor<T>& scales, CubeFormat format, bool transposed) {
        static_assert(davsim::type_of<T> == davsim::DataType::F8E8M0, "MX scales are fp8_e8m0_t");
        const uint32_t local_bytes = std::is_same_v<Tensor<T>, LocalTensor<T>> ? scales.GetSize() : 0;
        davsim::cube::matmul_set_scales(davsim_settings, input, scales.davsim_address(), local_bytes, format,
                                        transposed);
    }
    DAVSIM_INLINE static GlobalTensor<DstT> tensor_at(davsim::Address address) {
        GlobalTensor<DstT> tensor;
        tensor.SetGlobalBuffer(static_cast<DstT*>(davsim::pointer_to(address)));
        return tensor;
    }
};

template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using Matmul = MatmulImpl<A, B, C, Bias, config, Callbacks, MATMUL_POLICY>;

} // namespace AscendC

namespace matmul {
using namespace AscendC;
}

namespace davsim::mm {

/// Exists from REGIST_MATMUL_OBJ to the end of its scope. In a mixed kernel, unless it has enableMixDualMaster, the
/// Cube core stays in the constructor and serves its Vector cores until they have run the destructor. `goes_on` says
/// whether this core runs the rest of the kernel's code.
template <bool cube_only>
class Registration {
public:
    template <typename... Arguments>
    DAVSIM_INLINE Registration(const void* /*pipe*/, __gm__ const void* workspace, Arguments&&... arguments) {
        add(arguments...);
        if constexpr (cube_only) {
            goes_on_ = this_core().core == CoreKind::Cube;
        } else {
            goes_on_ = matmul_client::enter(objects_, count_, gm(workspace));
        }
    }
    DAVSIM_INLINE ~Registration() {
        if constexpr (!cube_only) {
            matmul_client::leave();
        }
    }
    Registration(const Registration&) = delete;
    Registration& operator=(const Registration&) = delete;

    DAVSIM_INLINE bool goes_on() const { return goes_on_; }

private:
    template <typename Object>
    DAVSIM_INLINE void add(Object& object) {
        objects_[count_++] = &object.davsim_settings;
    }
    template <typename Object, typename... Rest>
    DAVSIM_INLINE void add(Object& object, const void* tiling, Rest&... rest) {
        static_assert(sizeof...(Rest) <= size_t{2} * (most_objects - 1), "A kernel has at most eight Matmul objects");
        object.Init(static_cast<const TCubeTiling*>(tiling));
        add(object);
        if constexpr (sizeof...(Rest) > 0) {
            add(rest...);
        }
    }

    Settings* objects_[most_objects] = {};
    unsigned count_ = 0;
    bool goes_on_ = false;
};

} // namespace davsim::mm

// Kernels define ASCENDC_CUBE_ONLY after they include kernel_operator.h, so `#ifdef` here would miss it. Instead it is
// expanded and made a string where REGIST_MATMUL_OBJ is used. That string starts with an A only if it is undefined.
#define DAVSIM_SPELLING(name) #name
#define DAVSIM_IS_CUBE_ONLY(name) (DAVSIM_SPELLING(name)[0] != 'A')
#define REGIST_MATMUL_OBJ(...)                                                                                         \
    const ::davsim::mm::Registration<DAVSIM_IS_CUBE_ONLY(ASCENDC_CUBE_ONLY)> davsim_registration(__VA_ARGS__);         \
    if (!davsim_registration.goes_on())                                                                                \
    return
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
