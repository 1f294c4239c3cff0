#include "tools/launch_file/tensor.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/base/fatal_signals.h"
#include "common/base/text.h"
#include "tools/launch_file/expression.h"

namespace davsim::launch_file {
namespace {

/// The shape that nested lists have.
TensorShape nesting_of(const Node& node) {
    if (node.kind != Node::Kind::List) {
        return {};
    }
    TensorShape shape = node.children.empty() ? TensorShape() : nesting_of(node.children[0]);
    for (size_t i = 1; i < node.children.size(); ++i) {
        if (nesting_of(node.children[i]) != shape) {
            node.children[i].refuse(fmt::format("{}: its rows differ in length", node.key));
        }
    }
    shape.insert(shape.begin(), static_cast<int64_t>(node.children.size()));
    return shape;
}

/// Of the file that a value names. Any other value counts as raw.
DataFormat format_named(const Node& value) {
    return value.kind == Node::Kind::Scalar ? format_of(value.scalar) : DataFormat::Raw;
}

bool names_data_file(const Node& value) {
    return format_named(value) != DataFormat::Raw || lower_case(value.scalar).ends_with(".bin");
}

/// `value` is the tensor's `file` or `expect`.
DataFile described_file(const LaunchFile& file, const Node& tensor, const Node& value, const ElementType* wanted) {
    const Node* own_key = value.key == "expect" ? tensor.find("expect_key") : nullptr;
    const Node* key = own_key != nullptr ? own_key : tensor.find("key");
    const TensorChoice choice{key != nullptr ? std::optional(key->text()) : std::nullopt, tensor["name"].scalar};
    return value.blame([&] { return DataFile::described(file.path(value), choice, wanted); });
}

/// Fills in what is not known yet from the list or file under one of a tensor's keys.
void learn_layout(const LaunchFile& file, const Node& tensor, std::string_view key, TensorHints& known) {
    const Node& values = tensor[key];
    if (values.kind == Node::Kind::List && !known.shape) {
        known.shape = nesting_of(values);
    } else if (format_named(values) != DataFormat::Raw) {
        const Layout layout = described_file(file, tensor, values, known.type).layout();
        known.type = known.type != nullptr ? known.type : layout.type;
        known.shape = known.shape.value_or(layout.shape);
    }
}

class TensorReader {
public:
    TensorReader(const LaunchFile& file, const Node& node, const std::string& name, const TensorHints& hints)
        : file_(file), node_(node), hints_(hints), tensor_{.name = name, .place = node.place} {}

    Tensor read() {
        const Node* source = nullptr;
        for (const char* key : {"file", "values", "fill", "from"}) {
            if (source != nullptr && node_.find(key) != nullptr) {
                node_[key].refuse(fmt::format("{} has both '{}' and '{}': keep one", tensor_.name, source->key, key));
            }
            source = source != nullptr ? source : node_.find(key);
        }
        settle_layout();
        refuse_unused_keys();
        if (source != nullptr) {
            tensor_.initial = source->key == "file"     ? Values(data_file(*source, false))
                              : source->key == "values" ? Values(listed(*source))
                              : source->key == "from"   ? Values(borrowed(*source))
                                                        : filled(*source);
        } else if (hints_.is_input) {
            tensor_.initial = random_fill({});
        }
        read_expectation();
        if (const Node* save = node_.find("save")) {
            tensor_.save = file_.path(*save);
            if (const DataFormat format = format_of(tensor_.save);
                format != DataFormat::Npy && format != DataFormat::Raw) {
                save->refuse(fmt::format("save: davsim writes .npy files and raw bytes, not {}",
                                         tensor_.save.extension().string()));
            }
        }
        tensor_.is_output = !tensor_.has_initial() || tensor_.has_expected() || !tensor_.save.empty();
        return std::move(tensor_);
    }

private:
    const ElementType& type() const { return *tensor_.layout.type; }

    void refuse_unused_keys() const {
        const bool expects_archive = has_keys(format_named(node_["expect"]));
        const Node* expect_key = node_.find("expect_key");
        if (expect_key != nullptr && !expects_archive) {
            expect_key->refuse("expect_key: 'expect' names no .npz or .safetensors file");
        }
        if (const Node* key = node_.find("key");
            key != nullptr && !has_keys(format_named(node_["file"])) && (!expects_archive || expect_key != nullptr)) {
            key->refuse("key: no .npz or .safetensors file is left for it to choose from");
        }
    }

    /// From the first that says: the keys, the initial values, the hints, the expected values.
    void settle_layout() {
        TensorHints known = stated_layout(file_, node_);
        known.type = known.type != nullptr ? known.type : hints_.type;
        known.shape = known.shape ? known.shape : hints_.shape;
        learn_layout(file_, node_, "expect", known);
        const ElementType* type = known.type;
        const std::optional<TensorShape>& shape = known.shape;
        if (type == nullptr || !shape) {
            node_.refuse(
                fmt::format("{} needs {}{}", tensor_.name,
                            shape             ? "a dtype"
                            : type != nullptr ? "a shape"
                                              : "a dtype and a shape",
                            node_.find("file") != nullptr ? ", since a file of raw bytes does not give them" : ""));
        }
        tensor_.layout = {type, *shape};
    }

    bool fits(const TensorShape& shape, bool is_reference) const {
        return (is_reference && hints_.shape_is_computed) || same_elements(shape, tensor_.layout.shape);
    }

    /// A reference may be of a wider type than the tensor.
    DataFile data_file(const Node& node, bool is_reference) const {
        const std::filesystem::path path = file_.path(node);
        DataFile data = format_of(path) == DataFormat::Raw
                            ? node.blame([&] { return DataFile::raw(path, tensor_.layout); })
                            : described_file(file_, node_, node, &type());
        const Layout& layout = data.layout();
        if (!fits(layout.shape, is_reference) ||
            (is_reference ? layout.type->parts != type().parts : layout.type != &type())) {
            node.refuse(fmt::format("{} holds {}, but {} is {}. davsim does not convert, pad or cut", data.name(),
                                    layout.text(), tensor_.name, tensor_.layout.text()));
        }
        return data;
    }

    /// It may be given another shape, as a view is.
    Borrowed borrowed(const Node& node) const {
        const Offered& offered = file_.earlier_tensor(node);
        if (offered.layout.type != &type() || offered.layout.count() != tensor_.layout.count()) {
            node.refuse(fmt::format("{} holds {}, but {} is {}. davsim does not convert, pad or cut", node.scalar,
                                    offered.layout.text(), tensor_.name, tensor_.layout.text()));
        }
        return offered.memory;
    }

    void add_numbers(const Node& node, std::vector<Number>& numbers) const {
        if (node.kind != Node::Kind::List) {
            numbers.push_back(file_.number(node, type()));
            return;
        }
        for (const Node& item : node.children) {
            add_numbers(item, numbers);
        }
    }

    std::vector<Number> listed(const Node& node) const {
        std::vector<Number> numbers;
        for (const Node& item : node.items()) {
            add_numbers(item, numbers);
        }
        if (const TensorShape shape = nesting_of(node);
            !node.blame([&] { return fits(shape, node.key == "expect"); })) {
            node.refuse(fmt::format("{}: the list has the shape {}, but {} has {}", node.key, shape_text(shape),
                                    tensor_.name, shape_text(tensor_.layout.shape)));
        }
        return numbers;
    }

    RandomFill random_fill(const Node& node) const {
        node.allow({"low", "high", "seed"}, "a fill");
        RandomFill fill{type().lowest < 0 ? -1.0L : 0.0L, 1, hints_.seed};
        for (const Node& entry : node.entries()) {
            if (entry.key == "seed") {
                fill.seed = static_cast<uint64_t>(file_.number(entry, *find_type("uint64")));
            } else {
                (entry.key == "low" ? fill.low : fill.high) = file_.number(entry, type());
            }
        }
        if (!(fill.low <= fill.high) || std::isinf(fill.low) || std::isinf(fill.high)) {
            node.refuse(fmt::format("fill: low and high must be finite and in order, unlike {} and {}",
                                    number_text(fill.low), number_text(fill.high)));
        }
        return fill;
    }

    Values filled(const Node& node) const {
        if (node.kind == Node::Kind::Map || node.scalar == "random") {
            return random_fill(node.kind == Node::Kind::Map ? node : Node());
        }
        return std::vector{file_.number(node, type())};
    }

    void read_expectation() {
        if (const Node* expect = node_.find("expect")) {
            tensor_.expected = expect->kind == Node::Kind::List ? Values(listed(*expect))
                               : names_data_file(*expect)       ? Values(data_file(*expect, true))
                                                                : Values(std::vector{file_.number(*expect, type())});
            if (const auto* data = std::get_if<DataFile>(&tensor_.expected)) {
                tensor_.expected_shape = data->layout().shape;
            } else if (expect->kind == Node::Kind::List) {
                tensor_.expected_shape = nesting_of(*expect);
            }
        }
        tensor_.tolerance = default_tolerance(type());
        for (const auto& [key, bound] :
             {std::pair{"rtol", &tensor_.tolerance.relative}, std::pair{"atol", &tensor_.tolerance.absolute}}) {
            if (const Node* given = node_.find(key)) {
                *bound = static_cast<double>(file_.number(*given));
                if (!(*bound >= 0) || std::isinf(*bound)) {
                    given->refuse(fmt::format("{} must be finite, and 0 or more", key));
                }
            }
        }
    }

    const LaunchFile& file_;
    const Node& node_;
    const TensorHints& hints_;
    Tensor tensor_;
};

} // namespace

ArrayView Tensor::make(const Values& values) const {
    if (const auto* file = std::get_if<DataFile>(&values)) {
        return file->read();
    }
    if (const auto* given = std::get_if<std::shared_ptr<const Array>>(&values)) {
        return ArrayView(*given);
    }
    const auto* fill = std::get_if<RandomFill>(&values);
    return fill != nullptr ? random_array(layout, *fill) : array_of(layout, std::get<std::vector<Number>>(values));
}

void Tensor::use(const Values& values, const std::function<void(const ArrayView&)>& work) const {
    at_place(place, [&] {
        const ArrayView view = make(values);
        try {
            // To read a mapped file past its new end raises a signal.
            guarded([&] { work(view); });
        } catch (const std::runtime_error&) {
            if (const auto* file = std::get_if<DataFile>(&values); file != nullptr && file->has_changed()) {
                throw InputError(fmt::format("cannot read {}: it changed during the run", file->name()));
            }
            throw;
        }
    });
}

const std::vector<std::string>& tensor_keys() {
    static const std::vector<std::string> keys{"name",   "dtype",      "shape", "file", "key",  "values", "fill",
                                               "expect", "expect_key", "rtol",  "atol", "save", "from"};
    return keys;
}

TensorHints stated_layout(const LaunchFile& file, const Node& node) {
    TensorHints known{.type = node.find("dtype") != nullptr ? &file.type(node["dtype"]) : nullptr};
    if (const Node* shape = node.find("shape")) {
        known.shape = file.shape(*shape);
    }
    if (const Node* from = node.find("from")) {
        const Layout& layout = file.earlier_tensor(*from).layout;
        known.type = known.type != nullptr ? known.type : layout.type;
        known.shape = known.shape.value_or(layout.shape);
    }
    learn_layout(file, node, "file", known);
    learn_layout(file, node, "values", known);
    return known;
}

TensorHints expected_layout(const LaunchFile& file, const Node& node, const ElementType* type) {
    TensorHints known{type};
    learn_layout(file, node, "expect", known);
    return known;
}

Tensor read_tensor(const LaunchFile& file, const Node& node, const std::string& name, const TensorHints& hints) {
    return TensorReader(file, node, name, hints).read();
}

std::vector<std::string> names_of(const std::vector<Node>& items) {
    std::vector<std::string> names;
    for (const Node& item : items) {
        const Node& name = item.need("name", "reports and messages go by it");
        if (!is_identifier(name.text())) {
            name.refuse(fmt::format("a name has letters, digits and '_' only, unlike '{}'", name.scalar));
        }
        if (std::ranges::find(names, name.scalar) != names.end()) {
            name.refuse(fmt::format("two of the {} are called {}", item.key, name.scalar));
        }
        names.push_back(name.scalar);
    }
    return names;
}

} // namespace davsim::launch_file
