// The Cube core's server for Matmul requests, and the Vector cores' side of it.
//
// Each of a block's Vector cores has a first-in, first-out queue of Requests in the block's Mailbox. A request carries
// Notices, which put the order into the trace: one that fires when it has been sent, and one for the answer to each
// round. The Cube core serves a round from each client in turn. It stays with a client while that one has a tile in
// L0C, and a joint request waits until both have sent it. An empty request says that its client has left, and the
// server returns when both have.
#include "runtime/api/matmul/service.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "davsim/rules.h"
#include "runtime/api/queue_state.h"

namespace davsim::mm {
namespace {

/// The sizes of a request and of a tiling, in cache lines of 64 B.
constexpr uint32_t message_lines = 2;
constexpr uint32_t tiling_lines = 4;

struct Request {
    Job job; ///< With nothing to run: the core has left
    Site site = nullptr;
    Notice posted{};
    std::vector<Notice> answers;
    uint64_t own_l1_bytes = 0;
    size_t round = 0;
};

struct Mailbox {
    std::array<std::deque<Request>, 2> from;
    std::array<Callbacks, most_objects> callbacks{};
};

constexpr int start_flag = 15;

struct Client {
    bool has_used_start_flag = false;
    bool has_joined = false;
    unsigned objects = 0;
    std::array<Site, 16> own_set_at{}; ///< Where the kernel set each cross-core flag, until it waits for it
};

class Server {
public:
    explicit Server(Site site) : site_(site) { has_left_[1] = this_core().kernel != KernelKind::Mixed1To2; }

    void run() {
        while (!has_left_[0] || !has_left_[1]) {
            if (!is_ready(turn_)) {
                const LibraryCall call(LibraryCost::None, site_);
                give_way_until(
                    has_work, this,
                    "a Matmul call from a Vector core, or for both to reach the end of REGIST_MATMUL_OBJ's scope");
            }
            const unsigned client = is_ready(turn_) ? turn_ : 1 - turn_;
            serve_one(client);
            turn_ = engine_.holds_tile_of(client) ? client : 1 - client;
        }
    }

private:
    static bool has_work(const void* context) {
        const auto* server = static_cast<const Server*>(context);
        return server->is_ready(0) || server->is_ready(1);
    }

    const Request* arrived(unsigned client) const {
        const std::deque<Request>& requests = mailbox_.from[client];
        return !has_left_[client] && !requests.empty() && has_fired(requests.front().posted) ? &requests.front()
                                                                                             : nullptr;
    }

    /// Whether this client's next request can be served now. The other client keeps the Cube from its Iterate to its
    /// GetTensorC, because L0C may have no room for two results.
    bool is_ready(unsigned client) const {
        const Request* request = arrived(client);
        const unsigned other = 1 - client;
        if (request == nullptr || (!has_left_[other] && engine_.holds_tile_of(other))) {
            return false;
        }
        return !request->job.is_joint || has_left_[other] ||
               (arrived(other) != nullptr && arrived(other)->job.is_joint);
    }

    void serve_one(unsigned client) {
        const bool is_joint = arrived(client)->job.is_joint && !has_left_[1 - client];
        Request& request = mailbox_.from[is_joint ? 0 : client].front();
        const LibraryCall call(LibraryCost::None, request.site);
        if (request.round == 0) {
            await_notice(request.posted, "a Matmul call");
            charge(LibraryCost::MatmulMessage, message_lines);
        }
        if (is_joint) {
            await_notice(mailbox_.from[1].front().posted, "a Matmul call");
        }
        if (request.job.run) {
            engine_.reserve_l1(request.own_l1_bytes);
            request.job.run(engine_, request.round);
        } else {
            has_left_[client] = true;
            engine_.drop_all_of(client);
        }
        answer(client);
        if (is_joint) {
            answer(1 - client);
        }
    }

    void answer(unsigned client) {
        Request& request = mailbox_.from[client].front();
        if (request.job.run) {
            send_notice(request.answers[request.round], request.job.answer_after);
        }
        if (++request.round == request.job.rounds) {
            mailbox_.from[client].pop_front();
        }
    }

    Mailbox& mailbox_ = block_state<Mailbox>();
    Engine& engine_ = core_state<Engine>();
    Site site_;
    std::array<bool, 2> has_left_{};
    unsigned turn_ = 0;
};

} // namespace

std::vector<Notice> post(Job job) {
    charge(LibraryCost::MatmulMessage); // To see that the slot is free
    Request request{std::move(job), current_site(), new_notice()};
    request.answers.resize(request.job.run ? request.job.rounds : 0);
    std::ranges::generate(request.answers, new_notice);
    request.own_l1_bytes = core_state<ascendc::QueueState>().top_bytes[static_cast<unsigned>(Memory::L1)];
    // The message is a copy from UB to global memory.
    send_notice(request.posted, Pipe::Mte3);
    return block_state<Mailbox>().from[this_core().sub_block].emplace_back(std::move(request)).answers;
}

void await_answer(Notice answer) {
    await_notice(answer, "the Cube core to answer a Matmul call, which it does only from within REGIST_MATMUL_OBJ");
}

bool is_client() { return core_state<Client>().has_joined; }

const Callbacks* callbacks_of_server(unsigned object) { return &block_state<Mailbox>().callbacks.at(object); }

void note_own_flag(int id, bool is_wait) {
    auto& client = core_state<Client>();
    if (id < 0 || id >= static_cast<int>(client.own_set_at.size())) {
        return;
    }
    client.own_set_at.at(id) = is_wait ? nullptr : current_site();
    client.has_used_start_flag |= id == start_flag;
    if (!client.has_joined || (id >= static_cast<int>(2 * client.objects) && id != start_flag)) {
        return;
    }
    const std::string message =
        fmt::format("cross-core flag {} is one of those on which the Cube core signals to Matmul", id);
    const std::string fix = fmt::format("use an id from {} to 10", 2 * client.objects);
    report({.kind = Fault::FlagMisuse, .severity = Severity::Warning, .message = message.c_str(), .fix = fix.c_str()});
}

void check_answer_flag(unsigned object) {
    const unsigned id = 2 * object + this_core().sub_block;
    if (const RelatedLine own{core_state<Client>().own_set_at.at(id), "the kernel sets that flag here"}; own.site) {
        const std::string message = fmt::format(
            "Matmul waits for its answer on cross-core flag {}, and may take the kernel's own signal for it", id);
        report({.kind = Fault::FlagMisuse,
                .message = message.c_str(),
                .fix = "keep clear of two ids for each Matmul object, from 0",
                .related = &own,
                .related_count = 1});
    }
}

void join_service(unsigned objects) {
    auto& client = core_state<Client>();
    check_rule(Rule::MatmulStartFlag, client.objects != 0 || !client.has_used_start_flag);
    client.has_joined = true;
    client.objects = objects;
    // Each object's tiling goes to the Cube core through global memory.
    for (unsigned object = 0; object < objects; ++object) {
        charge(LibraryCost::MatmulMessage, tiling_lines);
        post({[](Engine&, size_t) { charge(LibraryCost::MatmulMessage, tiling_lines); }});
    }
}

void leave_service() {
    if (std::exchange(core_state<Client>().has_joined, false)) {
        post({});
    }
}

void serve(Settings* const* objects, unsigned count, Site site) {
    for (unsigned i = 0; i < count; ++i) {
        block_state<Mailbox>().callbacks.at(i) = objects[i]->spec->callbacks;
    }
    Server(site).run();
}

} // namespace davsim::mm
