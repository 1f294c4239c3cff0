#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/config/die.h"
#include "common/config/load.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace davsim::cli {
namespace {

std::string chip_list() {
    std::string text;
    for (const std::string& name : config::chip_names()) {
        text += fmt::format("{:<16}{}{}\n", name, config::load_hardware(name).description,
                            name == config::default_chip ? " (the default)" : "");
    }
    return text;
}

/// As comments, so that the whole output is itself a hardware file.
std::string peaks_of(const config::Hardware& chip) {
    const uint32_t vector_cores = chip.cores.count * chip.cores.vectors_per_cube;
    // A multiply-add is two operations, and an fp16 element two bytes.
    const double cube_flops = 2 * chip.cube.macs_per_cycle * chip.cores.count * chip.clock_hz;
    const double vector_flops = chip.vector.bytes_per_cycle / 2 * vector_cores * chip.clock_hz;
    const auto row = [](std::string_view what, const std::string& value) {
        return fmt::format("#   {:<26}{}\n", what, value);
    };
    const config::Die die = config::die_of(chip);
    return "\n# Peaks of the whole chip\n" +
           row(fmt::format("{} Cube cores, fp16", chip.cores.count), format_si(cube_flops, "FLOPS")) +
           row(fmt::format("{} Vector cores, fp16", vector_cores), format_si(vector_flops, "FLOPS")) +
           row("L2", format_si(chip.l2.bytes_per_second, "B/s")) +
           row("DRAM", format_si(chip.dram.bytes_per_second, "B/s")) +
           row("Host link", chip.host.shares_memory ? "none" : format_si(chip.host.bytes_per_second, "B/s")) +
           row("To keep the Cube busy",
               fmt::format("{:.0f} operations a byte from DRAM", cube_flops / chip.dram.bytes_per_second)) +
           "# Estimates\n" + row("Area", fmt::format("{:.0f} mm2", die.total_mm2)) +
           row("Static power", format_si(config::static_power_w(chip, die, chip.clock_hz), "W"));
}

} // namespace

int hardware_command(const HardwareCommand& command) {
    if (command.chip.empty() && command.overrides.empty() && !command.describe_keys) {
        print(stdout, chip_list());
        return Fine;
    }
    const config::Hardware chip =
        config::load_hardware(command.chip.empty() ? config::default_chip : command.chip, command.overrides);
    std::string text;
    for (const config::Setting& setting : config::settings_of(chip)) {
        const auto* words = std::get_if<std::string>(&setting.value);
        // YAML doubles a single quote inside single quotes.
        const std::string value = words != nullptr ? "'" + replaced(*words, "'", "''") + "'" : setting.text;
        const std::string line = fmt::format("{}: {}", setting.key, value);
        text += command.describe_keys ? fmt::format("{:<48} # {}\n", line, setting.description) : line + "\n";
    }
    print(stdout, report::printable(text) + peaks_of(chip));
    return Fine;
}

} // namespace davsim::cli
