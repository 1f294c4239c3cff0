// What davsim and an operator's host code tell each other: the operator's definition, one call of it, and the launch
// that its tiling function plans for that call.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace davsim::operators {

enum class Presence : uint8_t { Required, Optional, List };

/// An input or output of the OpDef.
struct Port {
    std::string name;
    Presence presence = Presence::Required;
    /// One for each combination that the operator supports, so equally many in every port.
    std::vector<std::string> types;   ///< As NumPy names them: "float16", "bfloat16", "bool"
    std::vector<std::string> formats; ///< "ND", "NCHW", "FRACTAL_NZ"
    bool needs_values = false;        ///< The OpDef says that the tiling reads the contents
    bool is_scalar = false;           ///< A number or a few to the caller; a small tensor to the kernel
    bool shape_is_computed = false;   ///< By the kernel, which writes it to the OutputShapes
};

/// Values are text, as YAML has them: "3", "1e-5", "true", "mean". A list has one for each element.
struct Attribute {
    std::string name;
    std::string type; ///< "bool", "int", "float", "string", or one of those after "list of "
    bool required = true;
    std::vector<std::string> values; ///< In a definition, the default
};

/// Each value of such an attribute is one of its lists: "1, 2".
constexpr std::string_view list_of_lists_type = "list of list of int";

struct TilingField {
    std::string name;
    std::string type;    ///< As a kernel can name it
    std::string type_id; ///< The `id` of its struct, if it is one
    int64_t count = -1;  ///< Of an array's elements; -1 for a single value
};

/// One BEGIN_TILING_DATA_DEF, as the compiler saw it.
struct TilingStruct {
    std::string id; ///< Tells apart those of one name
    std::string name;
    std::string file;
    uint32_t line = 0;
    std::vector<TilingField> fields;
    std::vector<std::string> registered_for; ///< "Operator" or "Operator_KEY"
};

struct Definition {
    std::string name;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::vector<Attribute> attributes;
    bool infers_shapes = false;
    std::vector<TilingStruct> tiling_structs; ///< All that the host code has
};

struct Tensor {
    std::string name; ///< The port's. A list is several tensors with one name, in order.
    std::string type; ///< An output may leave it empty, to have it inferred
    std::vector<int64_t> shape;
    bool has_shape = true; ///< False for an output whose shape is to be inferred
    std::string format;    ///< If empty, that of the first combination that fits
    std::string bytes; ///< An input's contents. Give them up to `value_limit_bytes`: many tilings read them unasked.
};

constexpr uint64_t value_limit_bytes = 1 << 20;

/// In any order. An optional input that is left out is absent, and an output that is left out is inferred.
struct Call {
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<Attribute> attributes; ///< Only `name` and `values` are read
};

/// One parameter of the kernel. Each is a pointer to global memory.
struct Argument {
    enum class Kind : uint8_t {
        Input,
        Output,
        OutputShapes, ///< `output_shapes_bytes` in which the kernel writes the shapes that depend on values
        Workspace,    ///< Null if `workspace_bytes` is 0
        Tiling
    };
    Kind kind = Kind::Input;
    std::string name;
    /// Indices in the plan's `inputs` or `outputs`. With none, and no list, the pointer is null.
    std::vector<uint32_t> tensors;
    bool is_list = false;  ///< Passed as ascendc/tensor_list.h describes
    bool in_place = false; ///< An output with an input's name: it is that input's memory
    std::string initial;   ///< If not empty, the bytes of one element, which the framework fills an output with first
};

/// The type that host code wrote bytes through.
struct WrittenStruct {
    std::string name; ///< Without its scope or template arguments; empty if it is not known
    uint64_t bytes = 0;
};

struct Plan {
    /// In the OpDef's order, each with its type, shape and format, and without `bytes`.
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<Argument> arguments; ///< In the kernel's order

    std::string tiling;        ///< The bytes to copy to the device, padded with zeros to whole blocks
    uint64_t tiling_bytes = 0; ///< As the tiling function counts them
    WrittenStruct tiling_struct;
    uint32_t blocks = 0;
    uint64_t blocks_code = 0; ///< An address within the call of SetBlockDim, from the start of the program
    uint64_t key = 0;
    uint64_t workspace_bytes = 0; ///< With the system's part, where the tiling function counts it
    uint64_t output_shapes_bytes = 0;

    /// NAME=VALUE for the kernel's build: DTYPE_*, ORIG_DTYPE_*, FORMAT_*, the key and the workspace's place.
    std::vector<std::string> defines;
    std::vector<std::string> template_arguments; ///< Of the entry, as C++
    /// What the tiling asked about the chip. The program that launches the kernel passes it to `ask_chip`.
    uint32_t questions = 0;
};

/// A request to the program that holds an operator's host code, and its answer.
struct Request {
    std::string name; ///< Empty to ask for the tiling structs alone
    bool wants_plan = false;
    /// Asks only for the template arguments and the defines that `key` stands for, from the program's ASCENDC_TPL_SEL.
    bool wants_template = false;
    uint64_t key = 0;
    Call call;
};
struct Answer {
    std::string refusal; ///< If not empty, why there is no plan
    Definition definition;
    Plan plan;
};

/// Both ends come from one build, so these bytes have no versions.
std::string encode(const Request& request);
std::string encode(const Answer& answer);
void decode(std::string_view bytes, Request& request);
void decode(std::string_view bytes, Answer& answer);

/// What an operator's name has in common with its entry's and its files': "addcustom" for AddCustom and add_custom.
std::string plain_name(std::string_view name);

/// What follows DTYPE_ and FORMAT_ for an input or output.
std::string macro_suffix(std::string_view port_name);

} // namespace davsim::operators
