// Launches from the user's program. The host's build of a kernel is only a stub, which calls `launch_from_stub`. That
// finds the kernel in the module that was built for each kind of core, loads the module at its first use, and gives the
// device a LaunchRequest.
#include <atomic>
#include <map>
#include <optional>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include "common/protocol/device_code.h"
#include "common/protocol/kernel_name.h"
#include "davsim/architecture.h"
#include "davsim/host_order.h"
#include "runtime/execute/device.h"
#include "runtime/execute/host/script_tap.h"
#include "runtime/execute/launch.h"
#include "runtime/execute/process/program.h"
#include "runtime/execute/process/watchdog.h"
#include "runtime/execute/simt/request.h"

namespace davsim::execute {
namespace {

constexpr int64_t most_blocks = 65535;

struct Module {
    std::byte* base = nullptr;
    std::optional<ModuleGlobals> globals;
    const protocol::CompiledKernel* kernels = nullptr;
};

struct LaunchConfiguration {
    int64_t blocks;
    uint32_t stream;
    Site site = nullptr;
};
thread_local std::optional<LaunchConfiguration> configuration;
thread_local std::vector<TensorName> tensor_names;

Module load_module(const std::string& path) {
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    link_map* file = nullptr;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&file)) != 0) {
        fail(dlerror());
    }
    Module module{reinterpret_cast<std::byte*>(file->l_addr)};
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(module.base);
    uint64_t writable_begin = UINT64_MAX;
    uint64_t read_only_end = 0;
    uint64_t end = 0;
    for (const auto& segment :
         std::span(reinterpret_cast<const ElfW(Phdr)*>(module.base + header->e_phoff), header->e_phnum)) {
        if (segment.p_type == PT_LOAD) {
            // Only the last writable segment holds variables.
            writable_begin = (segment.p_flags & PF_W) != 0 ? segment.p_vaddr : writable_begin;
            end = segment.p_vaddr + segment.p_memsz;
        } else if (segment.p_type == PT_GNU_RELRO) {
            read_only_end = segment.p_vaddr + segment.p_memsz;
        }
    }
    const uint64_t begin = std::min(std::max(writable_begin, read_only_end), end);
    module.globals.emplace(std::span(module.base + begin, end - begin));
    module.kernels = static_cast<const protocol::CompiledKernel*>(dlsym(handle, protocol::kernel_table_symbol));
    // To the end of its last page, since a copy of a short constant array reads a whole block.
    device().memory().add_image(module.base, round_up<uint64_t>(end, getpagesize()));
    return module;
}

Module& module_for(CoreKind core) {
    // Never destroyed: a launch may come from a static destructor.
    static auto& modules = *new std::map<std::string, Module>();
    const std::string& path = program_setup().modules[index_of(core)];
    const auto loaded = modules.find(path);
    return loaded != modules.end() ? loaded->second : modules.emplace(path, load_module(path)).first->second;
}

[[noreturn]] void refuse_launch(Fault kind, std::string message, std::string fix) {
    device().stop({kind, Severity::Error, std::move(message), std::move(fix), {{running.site}}});
}

const protocol::KernelEntry& kernel_of(const char* local_type, const char* place) {
    static auto& kernels_by_stub = *new std::map<const char*, const protocol::KernelEntry*>();
    const protocol::KernelEntry*& kernel = kernels_by_stub[local_type];
    if (!kernel) {
        kernel = protocol::kernel_of_stub(program_setup().kernels, local_type, place);
    }
    if (!kernel) {
        refuse_launch(
            Fault::Unsupported, "this kernel has no build for the device",
            "define and instantiate it where __NPU_ARCH__ is defined too, and mark a lambda that it takes __aicore__");
    }
    return *kernel;
}

/// A unified core does the work of a Cube core and its Vector cores, unless the source gives each its own code.
KernelKind kind_on_chip(const protocol::KernelEntry& kernel) {
    const protocol::Machine& machine = device().machine();
    if (kernel.kind != KernelKind::Mixed1To2 || machine.vector_cores >= 2 * machine.cube_cores) {
        return kernel.kind;
    }
    if (!machine.has_unified_cores || program_setup().modules[0] != program_setup().modules[1]) {
        refuse_launch(
            Fault::Unsupported,
            fmt::format("{} needs two Vector cores beside each Cube core, which this chip lacks", kernel.name),
            machine.has_unified_cores
                ? "write it without ASCEND_IS_AIC, ASCEND_IS_AIV and __DAV_ macros, or choose --hw ascend910b1"
                : "choose an A2 chip, such as --hw ascend910b1");
    }
    return KernelKind::Unified;
}

void check_simt_launch(const protocol::KernelEntry& kernel, const simt::Request& request) {
    if (kernel.needs_threads && !request.block) {
        refuse_launch(Fault::Unsupported,
                      fmt::format("{} is a SIMT kernel, and is launched without threads", kernel.name),
                      fmt::format("give all four values: {}<<<grid, block, shared bytes, stream>>>(...)", kernel.name));
    }
}

void launch_kernel(const protocol::KernelEntry& kernel, const LaunchConfiguration& configured, simt::Request threads,
                   const void* const* arguments) {
    if (configured.blocks < 1 || configured.blocks > most_blocks) {
        refuse_launch(Fault::OutOfBounds, fmt::format("{} is launched with {} blocks", kernel.name, configured.blocks),
                      fmt::format("launch from 1 to {} blocks", most_blocks));
    }
    const KernelKind kind = kind_on_chip(kernel);

    if (chip_has(Feature::Simt)) {
        check_simt_launch(kernel, threads);
    }

    LaunchRequest request{kernel.name, kind, static_cast<uint32_t>(configured.blocks), configured.stream};
    request.passes_flags = kernel.passes_flags;
    request.tensor_names = std::exchange(tensor_names, {});
    std::array<protocol::CompiledKernel, 2> entries{};
    for (const CoreKind core : {CoreKind::Vector, CoreKind::Cube}) {
        if (kernel.kind != (core == CoreKind::Vector ? KernelKind::CubeOnly : KernelKind::VectorOnly)) {
            Module& module = module_for(core);
            entries[index_of(core)] = module.kernels[kernel.row[index_of(core)]];
            request.globals[index_of(core)] = &*module.globals;
        }
    }
    request.body = [&](CoreKind core) {
        const auto [function, invoke] = entries[index_of(core)];
        invoke(function, static_cast<const void*>(arguments));
    };
    if (chip_has(Feature::Simt)) {
        threads.grid = threads.block ? threads.grid : simt::Extent{request.blocks};
        threads.site = running.site;
        request.simt = &threads;
    }
    if (threads.block) {
        request.body = [&](CoreKind core) {
            const auto [function, invoke] = entries[index_of(core)];
            simt::run_kernel_threads(invoke, function, static_cast<const void*>(arguments));
        };
    }
    const LaunchWatch watch;
    try {
        device().launch(request);
    } catch (const std::exception& error) {
        fail(error.what());
    }
}

/// After the pointers to the kernel's arguments, a stub passes one to their sizes, and then null.
protocol::KernelCall call_of(const protocol::KernelEntry& kernel, const LaunchConfiguration& configured,
                             const simt::Request& threads, const void* const* arguments) {
    const simt::Extent block = threads.block.value_or(simt::Extent{});
    protocol::KernelCall call{.kernel = static_cast<uint32_t>(&kernel - program_setup().kernels.data()),
                              .blocks = configured.blocks,
                              .stream = configured.stream,
                              .has_threads = threads.block.has_value(),
                              .grid = {threads.grid.x, threads.grid.y, threads.grid.z},
                              .block = {block.x, block.y, block.z},
                              .dynamic_bytes = threads.dynamic_bytes,
                              .stack_bytes = threads.stack_bytes};
    size_t count = 0;
    while (arguments[count + 1] != nullptr) {
        ++count;
    }
    for (size_t i = 0; i < count; ++i) {
        call.arguments.emplace_back(static_cast<const char*>(arguments[i]),
                                    static_cast<const size_t*>(arguments[count])[i]);
    }
    return call;
}

} // namespace

void repeat_launch(const protocol::KernelCall& call) {
    struct alignas(64) Line {
        std::array<char, 64> bytes;
    };
    std::vector<std::vector<Line>> copies;
    std::vector<const void*> arguments;
    for (const std::string& bytes : call.arguments) {
        void* const copy = copies.emplace_back(bytes.size() / sizeof(Line) + 1).data();
        bytes.copy(static_cast<char*>(copy), bytes.size());
        arguments.push_back(copy);
    }
    simt::Request threads{.grid = {call.grid[0], call.grid[1], call.grid[2]},
                          .dynamic_bytes = call.dynamic_bytes,
                          .stack_bytes = call.stack_bytes};
    if (call.has_threads) {
        threads.block = {call.block[0], call.block[1], call.block[2]};
    }
    const InlineLibraryCall entry(__builtin_return_address(0));
    const auto lock = device().lock();
    launch_kernel(program_setup().kernels.at(call.kernel), {call.blocks, call.stream}, threads, arguments.data());
}

} // namespace davsim::execute

namespace davsim {

namespace {
std::atomic<uint32_t (*)(uint32_t)> stream_for_launch = +[](uint32_t given) { return given; };
} // namespace

void route_launches(uint32_t (*stream_for)(uint32_t)) { stream_for_launch = stream_for; }

void configure_launch(int64_t blocks, uint32_t stream) {
    const execute::InlineLibraryCall entry(__builtin_return_address(0));
    execute::configuration = {blocks, stream_for_launch.load()(stream), execute::running.site};
}

void name_tensor(const char* name, const volatile void* pointer) {
    execute::tensor_names.push_back({name, const_cast<const void*>(pointer)});
}

void launch_from_stub(const char* local_type, const char* place, const void* const* arguments) {
    using namespace execute;
    const Site stub = __builtin_return_address(0);
    const std::optional<LaunchConfiguration> configured = std::exchange(configuration, std::nullopt);
    const InlineLibraryCall entry(configured ? configured->site : stub);
    const auto lock = device().lock();
    const protocol::KernelEntry& kernel = kernel_of(local_type, place);
    if (!configured) {
        refuse_launch(Fault::Unsupported, fmt::format("the kernel {} is called like a function", kernel.name),
                      fmt::format("launch it: {}<<<blocks, nullptr, stream>>>(...)", kernel.name));
    }
    const execute::simt::Request threads = execute::simt::take_request();
    if (script_tap().is_noting()) {
        script_tap().note(
            {.kind = protocol::ScriptStep::Kind::Launch, .launch = call_of(kernel, *configured, threads, arguments)});
    }
    if (!script_tap().is_judging()) {
        launch_kernel(kernel, *configured, threads, arguments);
    }
}

} // namespace davsim
