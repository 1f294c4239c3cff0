// Mixed mode: a block's Vector cores send their Matmul calls to its Cube core, which takes them in turn.
#pragma once

#include <functional>
#include <vector>

#include "davsim/intrinsics/mailbox.h"
#include "runtime/api/matmul/engine.h"

namespace davsim::mm {

/// Work for the Cube core. The other Vector core has its turn between two of its rounds.
struct Job {
    std::function<void(Engine&, size_t round)> run;
    size_t rounds = 1;
    /// The answer to a round fires when this pipe has finished it.
    Pipe answer_after = Pipe::Fixpipe;
    /// Both Vector cores ask, and it is done once.
    bool is_joint = false;
};

/// Sends a job from a Vector core. It arrives after that core's earlier stores. Gives the answer to each round.
std::vector<Notice> post(Job job);
void await_answer(Notice answer);

/// Whether this is a Vector core between REGIST_MATMUL_OBJ and the end of its scope.
bool is_client();
/// Those of the Cube core's own build of the kernel, once that core is serving.
const Callbacks* callbacks_of_server(unsigned object);

/// On the chip the Cube core signals its start on cross-core flag 15, and answers on flag 2 x object + Vector core.
/// These report a kernel's own use of such a flag.
void note_own_flag(int id, bool is_wait);
void check_answer_flag(unsigned object);

void join_service(unsigned objects);
void leave_service();
/// On the Cube core, until every Vector core has left.
void serve(Settings* const* objects, unsigned count, Site site);

} // namespace davsim::mm
