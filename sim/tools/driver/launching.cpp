#include "tools/driver/launching.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "common/base/file_ledger.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "compiler/compile/entry.h"
#include "compiler/project/default_types.h"
#include "compiler/project/project_files.h"
#include "tools/driver/operator_host.h"
#include "tools/driver/running_program.h"
#include "tools/driver/tiling_fields.h"
#include "tools/launch_file/grid.h"
#include "tools/launch_file/kernel_form.h"
#include "tools/launch_file/operator_form.h"
#include "tools/launch_file/steps.h"
#include "tools/launch_file/tiling.h"

namespace davsim::driver {
namespace {

using launch_file::LaunchFile;
using launch_file::Node;

/// Adds those whose names are not defined yet.
void add_defines(std::vector<std::string>& defines, const std::vector<std::string>& more) {
    for (const std::string& define : more) {
        if (std::ranges::find(defines, compile::macro_of(define), compile::macro_of) == defines.end()) {
            defines.push_back(define);
        }
    }
}

/// `choice_node` takes the blame for an entry or template arguments that the source lacks.
compile::Program build_entry(compile::BuildOptions build, const compile::EntryChoice& choice, const Node& choice_node) {
    try {
        return compile::build_program(compile::with_entry(std::move(build), choice));
    } catch (const InputError& error) {
        const std::string text = error.what();
        const std::string place = fmt::format("{}:{}", choice_node.place.file, choice_node.place.line);
        if (text.starts_with(compile::entry_place) && text.find("auto") != std::string::npos) {
            choice_node.refuse(choice.template_arguments.empty()
                                   ? "the entry is a template. Give its arguments, as in 'template: [half, 128]'"
                                   : fmt::format("the entry's template does not take the arguments <{}>",
                                                 join(choice.template_arguments, ", ")));
        }
        throw launch_file::PlacedError(replaced(text, compile::entry_place, place));
    }
}

compile::EntryChoice choose_entry(const LaunchFile& file) {
    const Node& root = file.root();
    compile::EntryChoice choice;
    if (const Node* entry = root.find("entry")) {
        choice.name = entry->text();
        if (choice.name.find_first_of("<>()\"\n\\/#") != std::string::npos) {
            entry->refuse("'entry' is a kernel's name alone. A template's arguments go in 'template: [half, 128]'");
        }
    }
    for (const Node& argument : root["template"].items()) {
        choice.template_arguments.push_back(file.cpp_text(argument));
    }
    choice.describes_structs =
        std::ranges::any_of(root["args"].items(), [](const Node& argument) { return argument.find("tiling"); });
    return choice;
}

/// Gives a kernel what the vendor's build would have made for it: DTYPE_* for its tensors, and its tiling struct.
compile::BuildOptions bare_kernel_build(const LaunchFile& file, const RunOptions& options,
                                        const config::Hardware& hardware, bool& auto_sync) {
    compile::BuildOptions build = build_options(options, hardware);
    const std::map<size_t, launch_file::Tensor> tensors = launch_file::survey_arguments(file);
    build.sources = file.paths("kernel");
    const Node& kernel = file.root()["kernel"];
    if (build.sources.empty() || std::filesystem::is_directory(build.sources[0])) {
        kernel.refuse("'kernel' names a source file. An operator's directory goes after 'operator'");
    }
    kernel.blame([&] { std::ranges::for_each(build.sources, check_source_name); });
    if (const Node* key = file.root().find("tiling_key")) {
        const std::string number = launch_file::number_text(file.number(*key, *launch_file::find_type("uint64")));
        add_defines(build.defines, {"DAVSIM_TILING_KEY=" + number + "ULL"});
    }
    std::optional<project::Operator> op;
    if (build.sources.size() == 1 && project::is_operator_path(build.sources[0])) {
        op = kernel.blame(
            [&] { return project::find_operators(build.sources[0], build.architecture, build.soc).front(); });
    }
    project::ProjectFiles files =
        op ? project::ProjectFiles(*op, project::ProjectFiles::Side::Kernel, build.include_dirs)
           : project::ProjectFiles(build.include_dirs);
    const project::SourceTexts texts = files.closure_of(build.sources[0]).files;
    for (const auto& [position, tensor] : tensors) {
        const std::string macro = "DTYPE_" + upper_case(tensor.name);
        const auto has_own = [&](const project::SourceText* text) { return project::declares(*text, macro); };
        if ((any_has_word(texts, macro) || any_has_word(texts, "ORIG_" + macro)) &&
            std::ranges::none_of(texts, has_own)) {
            add_defines(build.defines, {fmt::format("{}={}", macro, tensor.layout.type->cpp_name)});
        }
    }
    const std::vector<Node>& arguments = file.root()["args"].items();
    if (op) {
        auto_sync = op->cmake.auto_sync;
        const operators::Definition definition = declarations_of(*op, hardware, options, build);
        // The OpDef's inputs and outputs are the kernel's first parameters, whatever the launch file calls them.
        std::vector<operators::Port> ports = definition.inputs;
        ports.insert(ports.end(), definition.outputs.begin(), definition.outputs.end());
        for (const auto& [position, tensor] : tensors) {
            if (position < ports.size()) {
                add_defines(build.defines, {fmt::format("DTYPE_{}={}", operators::macro_suffix(ports[position].name),
                                                        tensor.layout.type->cpp_name)});
            }
        }
        build = project::kernel_build(*op, definition, std::move(build), project::KernelUse::Launch);
    }
    const auto tiling = std::ranges::find_if(arguments, [](const Node& one) { return one.find("tiling"); });
    if (tiling != arguments.end() && any_has_word(texts, "GET_TILING_DATA") &&
        !any_has_word(texts, "REGISTER_TILING_DEFAULT") &&
        build.prelude.find("DavsimTilingData") == std::string::npos) {
        if (const Node* named = tiling->find("struct")) {
            build.defines.push_back("DavsimTilingData=" + named->text());
        } else {
            build.prelude += "#include \"kernel_tiling/kernel_tiling.h\"\n" +
                             launch_file::invented_struct(file, "DavsimTilingData", (*tiling)["tiling"]) + ";\n";
        }
    }
    return build;
}

CompiledInputs compile_kernel(LaunchFile& file, const RunOptions& options, const config::Hardware& hardware) {
    const Node& root = file.root();
    protocol::Grid grid = launch_file::read_grid(file, hardware.architecture);
    const bool uses_all_cores = grid.blocks[0] == 0;
    CompiledInputs inputs;
    compile::BuildOptions build = bare_kernel_build(file, options, hardware, inputs.auto_sync);
    const Node* choice_node = root.find("template") != nullptr ? root.find("template") : root.find("entry");
    inputs.program =
        build_entry(std::move(build), choose_entry(file), choice_node != nullptr ? *choice_node : root["kernel"]);
    const protocol::Signature signature = signature_of(inputs.program, hardware);

    const protocol::KernelEntry* kernel = kernel_of(inputs.program, signature);
    if (kernel != nullptr && kernel->needs_threads) {
        root.need("threads", "the entry is a SIMT kernel, so give the threads of each block: 256, or [32, 8]");
    }
    const bool counts_vectors = kernel != nullptr && kernel->kind == KernelKind::VectorOnly;
    if (uses_all_cores) {
        grid.blocks[0] = counts_vectors ? machine_of(hardware).vector_cores : machine_of(hardware).cube_cores;
        file.define("blocks", int64_t{grid.blocks[0]});
    }
    inputs.job = std::make_shared<launch_file::Job>(launch_file::bind_arguments(file, signature));
    inputs.job->plan.grid = grid;
    if (uses_all_cores) {
        inputs.job->plan.counted_cores = static_cast<int32_t>(counts_vectors ? CoreKind::Vector : CoreKind::Cube);
    }
    return inputs;
}

void log_tiling(const results::Tiling& tiling) {
    spdlog::debug("tiling: key {}{}, blocks {}, workspace {} B, data {} B{}", tiling.key,
                  tiling.template_arguments.empty() ? "" : " for <" + join(tiling.template_arguments, ", ") + ">",
                  tiling.blocks, tiling.workspace_bytes, tiling.size_bytes,
                  tiling.struct_name.empty() ? "" : " of " + tiling.struct_name);
    for (const results::TilingField& field : tiling.fields) {
        spdlog::debug("tiling: {} = {}", field.name, text_of(field));
    }
}

CompiledInputs compile_operator(const LaunchFile& file, const RunOptions& options, const config::Hardware& hardware) {
    const Node& root = file.root();
    const Node& directory = root["operator"];
    directory.text(); // Refuses a list
    const std::string path = file.paths("operator").front();
    const Node* name = root.find("op");
    const project::Operator op = (name != nullptr ? *name : directory).blame([&] {
        return project::find_operator(path, name != nullptr ? name->text() : "", hardware.architecture, hardware.soc);
    });
    const OperatorHost host(op, hardware, options);
    const operators::Definition definition = directory.blame([&] { return host.definition(); });
    const launch_file::OperatorForm form(file, definition);
    operators::Plan plan = directory.blame([&] { return host.plan(form.call()); });
    const auto kernel_build = [&] {
        compile::BuildOptions build = build_options(options, hardware);
        add_defines(build.defines, plan.defines);
        return project::kernel_build(op, definition, std::move(build), project::KernelUse::Launch);
    };
    compile::BuildOptions build = kernel_build();
    if (plan.template_arguments.empty() && directory.blame([&] { return host.choose_template(op, build, plan); })) {
        build = kernel_build();
    }

    CompiledInputs inputs{.job = std::make_shared<launch_file::Job>(form.bind(plan)), .auto_sync = op.cmake.auto_sync};
    inputs.program = build_entry(std::move(build), {op.entry, plan.template_arguments}, directory);
    inputs.tiling = tiling_of(plan, host.program(), inputs.program);
    log_tiling(*inputs.tiling);
    inputs.data_files = host.user_files();
    inputs.blocks_line = host.blocks_line(plan);

    // A kernel may leave out the last parameters, which it has no use for.
    const protocol::Signature signature = signature_of(inputs.program, hardware);
    const auto is_pointer = [](const protocol::Described& one) {
        return one.form == protocol::Described::Form::Pointer;
    };
    if (signature.parameters.size() > plan.arguments.size() || !std::ranges::all_of(signature.parameters, is_pointer)) {
        std::vector<std::string> names;
        std::ranges::transform(plan.arguments, std::back_inserter(names), &operators::Argument::name);
        directory.refuse(fmt::format("the definition of {} passes the pointers {}, but the entry is {}", op.name,
                                     join(names, ", "), launch_file::signature_text(signature)));
    }
    return inputs;
}

CompiledInputs compile_launch(LaunchFile& file, const RunOptions& options, const config::Hardware& hardware) {
    RunOptions merged = options;
    add_defines(merged.defines, file.defines());
    std::ranges::copy(file.paths("include"), std::back_inserter(merged.include_dirs));
    CompiledInputs inputs =
        file.is_operator() ? compile_operator(file, merged, hardware) : compile_kernel(file, merged, hardware);
    options.announce("");
    std::ranges::copy(inputs.job->files_read(), std::back_inserter(inputs.data_files));
    std::ranges::for_each(inputs.data_files, note_input);
    return inputs;
}

CompiledInputs compile_steps(const Node& root, const RunOptions& options, const config::Hardware& hardware) {
    constexpr int64_t last_stream = 1023;
    CompiledInputs all;
    launch_file::OfferedTensors offered;
    uint64_t free_address = 0;
    uint64_t used_bytes = 0;
    for (launch_file::StepFile& step : launch_file::split_steps(root, options.parameters)) {
        LaunchFile file(std::move(step.root), step.parameters, &offered);
        const int64_t stream = step.stream.key.empty() ? 0 : file.integer(step.stream, 0, last_stream);
        CompiledInputs inputs = compile_launch(file, options, hardware);
        inputs.job->become_step(step.name, all.steps.size(), free_address, offered);
        inputs.job->check_size(hardware.memory_bytes[index_of(Memory::Global)], used_bytes);
        used_bytes += inputs.job->own_bytes();
        all.program.executable = inputs.program.executable;
        all.program.device_compiler = inputs.program.device_compiler;
        std::ranges::copy(inputs.program.user_files, std::back_inserter(all.program.user_files));
        std::ranges::copy(inputs.data_files, std::back_inserter(all.data_files));
        all.steps.push_back({step.name, static_cast<uint32_t>(stream), std::move(inputs)});
    }
    std::set<uint64_t> borrowed_later;
    std::for_each(all.steps.rbegin(), all.steps.rend(), [&](Step& step) { step.inputs.job->lend(borrowed_later); });
    return all;
}

std::string ask_signature(const compile::Program& program, const config::Hardware& hardware) {
    const Descriptor answer = launch_file::shared_file();
    // A run for timing alone holds back what the source's static initialisers print.
    RunningProgram running(
        program, machine_of(hardware),
        {.program_arguments = {std::string(protocol::describe_command), std::to_string(answer.number())},
         .timeout_seconds = 60,
         .timing_only = true});
    while (running.next_message()) {
    }
    if (const Outcome outcome = running.wait().outcome; outcome.status != 0) {
        throw InputError(fmt::format("the source's host code ends with status {} before any kernel starts\n{}",
                                     outcome.status, outcome.errors));
    }
    return protocol::read_all(answer.number());
}

} // namespace

compile::BuildOptions build_options(const RunOptions& options, const config::Hardware& hardware) {
    return {.defines = options.defines,
            .include_dirs = options.include_dirs,
            .libraries = options.libraries,
            .library_dirs = options.library_dirs,
            .compiler = options.compiler,
            .soc = hardware.soc,
            .architecture = hardware.architecture,
            .for_debugger = options.gdb,
            .on_compile =
                [&options] {
                    spdlog::debug("the cache has no current build of {}", join(options.inputs, " "));
                    options.announce("compiling");
                },
            .log = [](const std::string& choice) { spdlog::debug("{}", choice); }};
}

protocol::Signature signature_of(const compile::Program& program, const config::Hardware& hardware) {
    protocol::Signature signature;
    from_bytes(recall_answer(program, hardware, "signature", [&] { return ask_signature(program, hardware); }),
               signature);
    return signature;
}

const protocol::KernelEntry* kernel_of(const compile::Program& program, const protocol::Signature& signature) {
    const auto kernel = std::ranges::find_if(program.kernels, [&](const protocol::KernelEntry& one) {
        return one.name.substr(0, one.name.find('<')) == signature.kernel;
    });
    return kernel != program.kernels.end() ? &*kernel : nullptr;
}

CompiledInputs compile_launch_file(const RunOptions& options, const config::Hardware& hardware) {
    if (!options.program_arguments.empty()) {
        throw InputError("a launch file has no main to take arguments after '--'. Use --param NAME=VALUE");
    }
    Node root = launch_file::read_tree(options.inputs.front());
    if (root.find("steps") != nullptr) {
        return compile_steps(root, options, hardware);
    }
    LaunchFile file(std::move(root), options.parameters);
    CompiledInputs inputs = compile_launch(file, options, hardware);
    inputs.job->check_size(hardware.memory_bytes[index_of(Memory::Global)]);
    return inputs;
}

} // namespace davsim::driver
