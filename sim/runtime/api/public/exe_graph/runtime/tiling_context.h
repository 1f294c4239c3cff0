// What a tiling function is told, and what it answers.
#pragma once

#include <cstring>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_info.h"

namespace gert {

class TilingData {
public:
    TilingData(void* data, size_t capacity) : data_(static_cast<uint8_t*>(data)), capacity_(capacity) {}

    void* GetData() { return data_; }
    const void* GetData() const { return data_; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

    /// Null if there is no room.
    void* Expand(size_t bytes) {
        if (size_ > capacity_ || bytes > capacity_ - size_) {
            return nullptr;
        }
        size_ += bytes;
        return data_ + size_ - bytes;
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* const end = Expand(sizeof(T) * count);
        return end != nullptr && std::memcpy(end, values, sizeof(T) * count) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    uint8_t* data_;
    size_t capacity_;
    size_t size_ = 0;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(davsim::operators::Node& node, void* compile_info)
        : ExtendedKernelContext(node), compile_info_(compile_info) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return fe::PlatFormInfos::of_chip(); }
    /// The vendor's build leaves an Ascend C operator nothing to parse.
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo() const {
        return static_cast<T*>(compile_info_);
    }

private:
    void* compile_info_;
};

class TilingContext : public ExtendedKernelContext {
public:
    static constexpr size_t kMaxWorkspaceCount = 16;

    TilingContext(davsim::operators::Node& node, const void* compile_info, TilingData data)
        : ExtendedKernelContext(node), compile_info_(compile_info), data_(data) {}

    DAVSIM_INPUT_GETTERS(const StorageShape*, Shape, shape_of)
    const StorageShape* GetOutputShape(size_t index) const { return shape_of(outputs().at(index)); }
    fe::PlatFormInfos* GetPlatformInfo() const { return fe::PlatFormInfos::of_chip(); }
    /// Null if the operator registers no TilingParse.
    const void* GetCompileInfo() const { return compile_info_; }
    template <typename T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compile_info_);
    }
    /// The framework's default: sums may be taken in any order.
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

    TilingData* GetRawTilingData() { return &data_; }
    template <typename T>
    T* GetTilingData() {
        DAVSIM_NOTE_WRITTEN(data_.GetData(), T)
        data_.SetDataSize(sizeof(T));
        return sizeof(T) <= data_.GetCapacity() ? static_cast<T*>(data_.GetData()) : nullptr;
    }
    size_t* GetWorkspaceSizes(size_t count) {
        workspace_count_ = count <= kMaxWorkspaceCount ? count : workspace_count_;
        return count <= kMaxWorkspaceCount ? workspace_bytes_ : nullptr;
    }
    size_t GetWorkspaceNum() const { return workspace_count_; }

#define DAVSIM_SETTING(Type, Name, member)                                                                             \
    ge::graphStatus Set##Name(Type value) {                                                                            \
        member = value;                                                                                                \
        return ge::GRAPH_SUCCESS;                                                                                      \
    }                                                                                                                  \
    Type Get##Name() const { return member; }
    DAVSIM_SETTING(uint64_t, TilingKey, key_)
    DAVSIM_SETTING(bool, NeedAtomic, needs_atomic_)
    // These steer the framework's scheduler, or are for other chips. A launch here has the chip to itself.
    DAVSIM_SETTING(uint32_t, ScheduleMode, schedule_mode_)
    DAVSIM_SETTING(int32_t, TilingCond, condition_)
    DAVSIM_SETTING(uint32_t, AicpuBlockDim, cpu_blocks_)
    DAVSIM_SETTING(uint32_t, AicpuNumBlocks, cpu_blocks_)
    DAVSIM_SETTING(uint32_t, LocalMemorySize, local_memory_bytes_)
    DAVSIM_SETTING(uint32_t, DynUBufSize, local_memory_bytes_)
#undef DAVSIM_SETTING
    bool NeedAtomic() const { return needs_atomic_; }

    [[gnu::noinline]] ge::graphStatus SetBlockDim(uint32_t blocks) {
        blocks_ = blocks;
        blocks_caller_ = __builtin_return_address(0);
        return ge::GRAPH_SUCCESS;
    }
    [[gnu::always_inline]] ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    uint32_t GetBlockDim() const { return blocks_; }
    uint32_t GetSimdNumBlocks() const { return blocks_; }
    /// Where the last call of SetBlockDim returned to, for advice to point at.
    const void* davsim_blocks_caller() const { return blocks_caller_; }

private:
    static const StorageShape* shape_of(const Tensor* tensor) {
        return tensor != nullptr ? &tensor->GetShape() : nullptr;
    }

    const void* compile_info_;
    TilingData data_;
    size_t workspace_bytes_[kMaxWorkspaceCount] = {};
    size_t workspace_count_ = 0;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    const void* blocks_caller_ = nullptr;
    bool needs_atomic_ = false;
    uint32_t schedule_mode_ = 0;
    int32_t condition_ = 0;
    uint32_t cpu_blocks_ = 0;
    uint32_t local_memory_bytes_ = 0;
};

} // namespace gert
