// ACL's profiler. Its calls check their handles and collect nothing, since davsim's report takes its place.
#include "acl/acl_prof.h"
#include "runtime/api/acl_state.h"

using namespace davsim::acl;

namespace {

aclError check_config(const aclprofConfig* config) {
    return acl_state().profiler_handles.has(config)
               ? ACL_SUCCESS
               : acl_failure(ACL_ERROR_INVALID_PARAM, "the configuration was never created, or has been destroyed");
}

} // namespace

aclprofConfig* aclprofCreateConfig(uint32_t* /*deviceIds*/, uint32_t /*deviceCount*/, aclprofAicoreMetrics /*metrics*/,
                                   const aclprofAicoreEvents* /*events*/, uint64_t /*dataTypes*/) {
    return static_cast<aclprofConfig*>(acl_state().profiler_handles.create());
}

aclError aclprofDestroyConfig(const aclprofConfig* config) {
    const aclError error = check_config(config);
    acl_state().profiler_handles.destroy(config);
    return error;
}

aclError aclprofStart(const aclprofConfig* config) {
    const davsim::LibraryCall call;
    davsim::report({.kind = davsim::Fault::Unsupported,
                    .severity = davsim::Severity::Warning,
                    .message = "aclprofStart collects nothing here, and writes no files",
                    .fix = "run with --msprof DIR for the profiler's tables, or --html FILE for a timeline"});
    return check_config(config);
}

aclError aclprofStop(const aclprofConfig* config) { return check_config(config); }
