// A list of tensors as the framework passes it, in 64-bit words: the byte offset of the pointers; for each tensor
// its rank (low half) and index (high half), then its extents; and then the pointers.
#pragma once

#include "ascendc/tensor.h"

namespace davsim::ascendc {

struct ListedTensor {
    uint64_t rank;
    uint64_t index;
    void* data;
};

DAVSIM_EXPORT uint32_t listed_tensor_count(const void* list);
/// Writes its extents to `shape`, unless that is null.
DAVSIM_EXPORT ListedTensor listed_tensor(const void* list, uint32_t index, uint64_t* shape);
DAVSIM_EXPORT void* listed_tensor_data(const void* list, uint32_t index);

} // namespace davsim::ascendc

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    DAVSIM_INLINE void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    DAVSIM_INLINE uint64_t GetDim() const { return tensor_.rank; }
    DAVSIM_INLINE uint64_t GetIndex() const { return tensor_.index; }
    DAVSIM_INLINE uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
    DAVSIM_INLINE __gm__ T* GetDataPtr() const { return static_cast<T*>(tensor_.data); }
    DAVSIM_INLINE GlobalTensor<T> GetDataObj() const {
        uint64_t elements = 1;
        for (uint64_t axis = 0; axis < tensor_.rank; ++axis) {
            elements *= shape_[axis];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(GetDataPtr(), elements);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t* shape_ = nullptr;
    davsim::ascendc::ListedTensor tensor_{};
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    /// The vendor's library uses the two sizes only to check the list.
    DAVSIM_INLINE ListTensorDesc(__gm__ void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U)
        : list_((void*)data) {}
    DAVSIM_INLINE void Init(__gm__ void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U) {
        list_ = (void*)data;
    }

    DAVSIM_INLINE uint32_t GetSize() const { return davsim::ascendc::listed_tensor_count(list_); }
    template <typename T>
    DAVSIM_INLINE __gm__ T* GetDataPtr(uint32_t index) const {
        return static_cast<T*>(davsim::ascendc::listed_tensor_data(list_, index));
    }
    template <typename T>
    DAVSIM_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        desc.tensor_ = davsim::ascendc::listed_tensor(list_, index, desc.shape_);
    }

private:
    const void* list_ = nullptr;
};

} // namespace AscendC
