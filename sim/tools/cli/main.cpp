// Turns whatever ends a command into a message and an exit status.
#include <fmt/core.h>

#include "common/base/error.h"
#include "common/base/fatal_signals.h"
#include "common/base/file_ledger.h"
#include "common/base/text.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/logging.h"

int main(int argc, char** argv) {
    using namespace davsim::cli;
    davsim::catch_fatal_signals(InternalFault);
    try {
        start_logging();
        const davsim::FileLedger ledger;
        return dispatch(argc, argv);
    } catch (const davsim::InputError& error) {
        print(stderr, fmt::format("davsim: {}\n", davsim::trim(error.what())));
        return InputRefused;
    } catch (const std::exception& error) {
        print(stderr, fmt::format("davsim: internal fault: {}\n", error.what()));
        return InternalFault;
    } catch (...) {
        print(stderr, "davsim: internal fault: an unknown exception\n");
        return InternalFault;
    }
}
