// An operator's attributes, by their place in its OpDef.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gert {

class ContinuousVector {
public:
    ContinuousVector() = default;
    ContinuousVector(void* data, size_t size) : data_(data), size_(size) {}
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return data_; }
    void* MutableData() { return data_; }

private:
    void* data_ = nullptr;
    size_t size_ = 0;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

class ContinuousVectorVector {
public:
    explicit ContinuousVectorVector(std::vector<const ContinuousVector*> lists) : lists_(std::move(lists)) {}
    size_t GetSize() const { return lists_.size(); }
    const ContinuousVector* Get(size_t index) const { return index < lists_.size() ? lists_[index] : nullptr; }

private:
    std::vector<const ContinuousVector*> lists_;
};

class RuntimeAttrs {
public:
    RuntimeAttrs() = default;
    explicit RuntimeAttrs(std::vector<const void*> values) : values_(std::move(values)) {}

    size_t GetAttrNum() const { return values_.size(); }
    /// Nothing checks the type, as on the chip's host. An integer is 64 bits, and a list is a ContinuousVector.
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

private:
    std::vector<const void*> values_;
};

} // namespace gert
