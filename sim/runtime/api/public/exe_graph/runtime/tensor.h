// An operator's input or output as its host code sees it.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

/// The axes that a format adds to a shape. A launch adds none.
class ExpandDimsType {};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, ExpandDimsType /*added*/ = {})
        : origin_(origin), storage_(storage) {}
    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return type_; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetDataType(ge::DataType type) { type_ = type; }
    void SetOriginFormat(ge::Format format) { format_ = {format, GetStorageFormat()}; }
    void SetStorageFormat(ge::Format format) { format_ = {GetOriginFormat(), format}; }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
};

enum TensorPlacement : uint8_t { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnHost(TensorPlacement placement) { return placement == kOnHost || placement == kFollowing; }
    static bool IsOnDevice(TensorPlacement placement) { return placement == kOnDeviceHbm || placement == kOnDeviceP2p; }
};

/// A tensor's values, which it does not own.
class TensorData {
public:
    explicit TensorData(void* address = nullptr) : address_(address) {}
    /// Null unless the host has them.
    void* GetAddr() const { return address_; }
    TensorPlacement GetPlacement() const { return address_ != nullptr ? kOnHost : kOnDeviceHbm; }

private:
    void* address_;
};

class Tensor : public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
        : Tensor(shape, format, kOnDeviceHbm, type, nullptr) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement /*placement*/, ge::DataType type,
           void* address)
        : shape_(shape), data_(address) {
        SetDataType(type);
        SetOriginFormat(format.GetOriginFormat());
        SetStorageFormat(format.GetStorageFormat());
    }

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(GetAddr());
    }
    template <typename T>
    T* GetData() {
        return static_cast<T*>(GetAddr());
    }
    void* GetAddr() const { return data_.GetAddr(); }
    TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
    const TensorData& GetTensorData() const { return data_; }
    void SetData(TensorData data) { data_ = data; }

private:
    StorageShape shape_;
    TensorData data_;
};

using TensorRange = Range<Tensor>;

} // namespace gert
