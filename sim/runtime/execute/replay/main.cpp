// The host's program that stands in for an answer's own while it is graded.
#include "runtime/execute/replay/replay.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        return 2;
    }
    davsim::execute::replay_script(argv[1]);
}
