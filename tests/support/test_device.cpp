#include "support/test_device.h"

#include <stdexcept>

#include "runtime/execute/device.h"
#include "runtime/execute/host/host_check.h"
#include "runtime/execute/launch.h"

namespace davsim::test {

protocol::Machine a2_machine() {
    return {"Ascend910B1",
            24,
            48,
            {64 * GiB, 192 * KiB, 512 * KiB, 64 * KiB, 64 * KiB, 128 * KiB, KiB, 2 * KiB},
            192 * MiB};
}

TestDevice::TestDevice(const protocol::Machine& machine, const protocol::ExecutionOptions& options) {
    const auto observe = [this](protocol::Message&& message) {
        if (auto* finding = std::get_if<protocol::FindingMessage>(&message)) {
            findings.push_back(std::move(finding->finding));
        } else if (auto* host = std::get_if<protocol::HostMessage>(&message)) {
            host_events.push_back(host->event);
        } else if (auto* launch = std::get_if<protocol::LaunchMessage>(&message)) {
            last_launch_ = std::move(launch->launch);
            last_launch_.sites.resize(launch->code.size());
        } else if (last_launch_.completed) {
            throw std::runtime_error("the host code was stopped: " + findings.back().message);
        }
    };
    device_ = std::make_unique<execute::Device>(machine, options, observe);
}

TestDevice::~TestDevice() = default;

const isa::Launch& TestDevice::run(const std::function<void()>& kernel, uint32_t blocks, KernelKind kind) {
    device_->launch({.kernel = "kernel",
                     .kind = kind,
                     .blocks = blocks,
                     .body = [&](CoreKind) { kernel(); },
                     .passes_flags = passes_flags});
    device_->host_check().note({.opcode = isa::HostOpcode::Synchronize});
    return last_launch_;
}

std::string TestDevice::summary() const {
    std::string text;
    for (const results::Finding& finding : findings) {
        text += text.empty() ? "" : " ";
        text += finding.severity == Severity::Error ? "error:" : "warning:";
        text += name_of(finding.kind);
    }
    return text;
}

} // namespace davsim::test
