// A call, checked against its operator's signature and completed by the operator's own inference.
#pragma once

#include <deque>

#include "runtime/api/operators/signature.h"

namespace davsim::operators {

/// For the status that one of the operator's functions has returned. If it is a failure, throws InputError with the
/// errors that the function logged.
void check_status(ge::graphStatus status, const Signature& signature, std::string_view function);

class BoundCall {
public:
    /// Throws InputError with the cause if the call does not fit. Both arguments must outlive it.
    BoundCall(const Signature& signature, const Call& call);
    BoundCall(const BoundCall&) = delete;
    BoundCall& operator=(const BoundCall&) = delete;

    Node& node() { return node_; }
    /// Which of the signature's combinations of types and formats the call has.
    size_t combination() const { return combination_; }

private:
    using Given = std::vector<std::vector<Tensor>>; ///< By port

    Given by_port(const std::vector<PortSpec>& ports, const std::vector<Tensor>& tensors, const char* side) const;
    void bind_attributes(const std::vector<Attribute>& given);
    const void* stored(const Attribute& attribute);
    void add_missing_outputs();
    std::vector<size_t> fitting_combinations() const;
    void use_combination(size_t combination);
    void infer_types(const std::vector<size_t>& fitting);
    void infer_shapes();

    const Signature& signature_;
    Given inputs_;
    Given outputs_;
    std::vector<bool> is_unasked_; ///< By output port: optional, and left out of the call
    size_t combination_ = 0;
    Node node_;
    std::deque<std::string> attribute_bytes_;
    std::deque<gert::ContinuousVector> attribute_lists_;
    std::deque<gert::ContinuousVectorVector> attribute_tables_;
};

} // namespace davsim::operators
