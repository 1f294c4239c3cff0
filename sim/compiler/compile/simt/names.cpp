#include "compiler/compile/simt/names.h"

#include <string_view>

#include <fmt/core.h>

#include "common/base/text.h"
#include "compiler/compile/syntax.h"

namespace davsim::compile {
namespace {

struct Spelling {
    std::string_view cuda;
    std::string_view ascend;
};

constexpr Spelling cuda_spellings[] = {
    {"__shared__", "__ubuf__"},
    {"__device__", "__aicore__"},
    {"__syncthreads", "asc_syncthreads"},
    {"__threadfence", "asc_threadfence"},
    {"__threadfence_block", "asc_threadfence_block"},
    {"__shfl_sync", "asc_shfl, which takes no mask"},
    {"__shfl_up_sync", "asc_shfl_up, which takes no mask"},
    {"__shfl_down_sync", "asc_shfl_down, which takes no mask"},
    {"__shfl_xor_sync", "asc_shfl_xor, which takes no mask"},
    {"__ballot_sync", "asc_ballot, which takes no mask"},
    {"__all_sync", "asc_all, which takes no mask"},
    {"__any_sync", "asc_any, which takes no mask"},
    {"__reduce_add_sync", "asc_reduce_add, which takes no mask"},
    {"__reduce_max_sync", "asc_reduce_max, which takes no mask"},
    {"__reduce_min_sync", "asc_reduce_min, which takes no mask"},
    {"__activemask", "asc_activemask"},
    {"__ldg", "asc_ldca"},
    {"__ldca", "asc_ldca"},
    {"__ldcg", "asc_ldcg"},
    {"__stcg", "asc_stcg"},
    {"__expf", "expf"},
    {"__logf", "logf"},
    {"__half", "half"},
    {"__half2", "half2"},
    {"__hadd2", "__haddx2"},
    {"__hmul2", "__hmulx2"},
    {"__hfma2", "__hfmax2"},
    {"__nv_bfloat16", "bfloat16_t"},
    {"cuda.h", "acl/acl.h"},
    {"cuda_runtime.h", "acl/acl.h, with simt_api/asc_simt.h"},
    {"cuda_fp16.h", "simt_api/asc_fp16.h"},
    {"cooperative_groups.h", "simt_api/cooperative_groups.h"},
    {"cudaMalloc", "aclrtMalloc"},
    {"cudaFree", "aclrtFree"},
    {"cudaMemcpy", "aclrtMemcpy"},
    {"cudaMemset", "aclrtMemset"},
    {"cudaStream_t", "aclrtStream"},
    {"cudaStreamSynchronize", "aclrtSynchronizeStream"},
    {"cudaDeviceSynchronize", "aclrtSynchronizeDevice"},
};

} // namespace

std::string explain_simt_name(const std::string& name) {
    for (const auto& [cuda, ascend] : cuda_spellings) {
        if (name == cuda) {
            return fmt::format("{} is CUDA's name: on Ascend it is {}", name, ascend);
        }
    }
    if (name.starts_with("atomic") &&
        is_one_of(name.substr(6), {"Add", "Sub", "Exch", "Max", "Min", "Inc", "Dec", "CAS", "And", "Or", "Xor"})) {
        return fmt::format("{} is CUDA's name: on Ascend it is asc_atomic_{}", name, lower_case(name.substr(6)));
    }
    if (is_one_of(name, {"__constant__", "cudaMemcpyToSymbol"})) {
        return name +
               " is CUDA's, and this chip has no constant memory: pass the values as an argument, or in global memory";
    }
    if (name == "__syncwarp") {
        return "__syncwarp is CUDA's, and this chip needs none: the lanes of a warp run in lockstep";
    }
    if (is_one_of(name, {"threadIdx", "dim3", "warpSize", "asc_vf_call", "__simt_vf__", "__simt_callee__",
                         "__launch_bounds__"})) {
        return name + " is SIMT, which this chip lacks: use --hw ascend950pr";
    }
    return "";
}

} // namespace davsim::compile
