// Launching a kernel by its name, as a host does that loads a binary at run time. No file is read: every kernel in the
// program's sources offers itself before `main`, and the one binary handle stands for them all.
#include <algorithm>
#include <list>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "davsim/launch_by_name.h"
#include "runtime/api/acl_state.h"

using davsim::LibraryCall;
using davsim::language::OfferedKernel;
using namespace davsim::acl;

namespace {

using KernelArguments = std::vector<std::vector<char>>;

/// A kernel's handle, or an argument list's, is the address of its element in one of these lists.
struct KernelHandles {
    std::list<OfferedKernel> kernels;
    std::mutex mutex; ///< For the list below. Kernels are offered before `main`.
    std::list<KernelArguments> arguments;
};

KernelHandles& kernel_handles() {
    static auto* const handles = new KernelHandles;
    return *handles;
}

template <typename T>
T* element_at(std::list<T>& list, const void* handle) {
    const auto found = std::ranges::find(list, handle, [](const T& one) -> const void* { return &one; });
    return found == list.end() ? nullptr : &*found;
}

KernelArguments* arguments_at(aclrtArgsHandle handle) {
    const std::scoped_lock lock(kernel_handles().mutex);
    return element_at(kernel_handles().arguments, handle);
}

/// This is a finding too, because a host that ignores the status would go on as if the kernel had run.
aclError launch_refused(const std::string& message) {
    davsim::report({.kind = davsim::Fault::Mismatch, .message = message.c_str()});
    return acl_failure(ACL_ERROR_INVALID_PARAM, "the kernel or its arguments are not those of the sources");
}

aclError unknown_handle() { return acl_failure(ACL_ERROR_INVALID_PARAM, "ACL did not give out this handle"); }

} // namespace

void davsim::language::offer_kernel(const OfferedKernel& kernel) { kernel_handles().kernels.push_back(kernel); }

aclError aclrtBinaryLoadFromFile(const char* /*path*/, aclrtBinaryLoadOptions* /*options*/, aclrtBinHandle* binary) {
    return give_back<void*>(binary, &kernel_handles());
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binary) {
    return binary == &kernel_handles() ? ACL_SUCCESS : unknown_handle();
}

aclError aclrtBinaryGetFunction(aclrtBinHandle /*binary*/, const char* name, aclrtFuncHandle* function) {
    const LibraryCall call;
    const std::string_view wanted = name != nullptr ? name : "";
    auto& kernels = kernel_handles().kernels;
    const auto found = std::ranges::find(kernels, wanted, &OfferedKernel::name);
    return found != kernels.end() ? give_back<void*>(function, &*found)
                                  : launch_refused(fmt::format("no source defines a kernel named '{}'", wanted));
}

aclError aclrtKernelArgsInit(aclrtFuncHandle /*function*/, aclrtArgsHandle* arguments) {
    const std::scoped_lock lock(kernel_handles().mutex);
    return give_back<void*>(arguments, &kernel_handles().arguments.emplace_front());
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes, aclrtParamHandle* parameter) {
    KernelArguments* list = arguments_at(arguments);
    if (list == nullptr || value == nullptr) {
        return list == nullptr ? unknown_handle() : null_argument();
    }
    return give_back<void*>(parameter,
                            list->emplace_back(static_cast<char*>(value), static_cast<char*>(value) + bytes).data());
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments) {
    return arguments_at(arguments) != nullptr ? ACL_SUCCESS : unknown_handle();
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, void* stream,
                                     aclrtLaunchKernelCfg* /*config*/, aclrtArgsHandle arguments, void* /*reserved*/) {
    const OfferedKernel* kernel = element_at(kernel_handles().kernels, function);
    const KernelArguments* list = arguments_at(arguments);
    std::vector<const void*> values;
    {
        const LibraryCall call;
        if (kernel == nullptr || list == nullptr) {
            return launch_refused("this launch has a handle that ACL did not give out");
        }
        // A size of 0 ends the kernel's list of parameters.
        for (size_t i = 0; i < list->size() || kernel->parameter_bytes[i] != 0; ++i) {
            const uint64_t taken = kernel->parameter_bytes[i];
            const uint64_t given = i < list->size() ? (*list)[i].size() : 0;
            if (taken == 0 || given < taken) {
                return launch_refused(
                    fmt::format("{} takes {} B as argument {}, and is given {} B", kernel->name, taken, i + 1, given));
            }
            values.push_back((*list)[i].data());
        }
        davsim::configure_launch(blocks, davsim::stream_of(stream));
    }
    kernel->call(kernel->stub, values.data());
    return ACL_SUCCESS;
}
