#include "common/protocol/channel.h"

#include <array>
#include <cstring>
#include <thread>

#include <sys/socket.h>
#include <unistd.h>

#include "common/base/bytes.h"
#include "support/catch.h"

using namespace davsim;

TEST_CASE("a launch far larger than the socket's buffer arrives whole, and then the link ends") {
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    protocol::LaunchMessage sent;
    sent.launch.kernel = "add";
    sent.launch.shapes.emplace_back().regions.push_back({.run_bytes = 96});
    sent.launch.shapes[0].mmad.k = 64;
    sent.launch.streams.push_back({CoreKind::Cube, 0, 7, std::vector<isa::Instruction>(100'000, {0, {}, {1, 2, 3}})});
    sent.code = {{{"module.so", 42}}};
    std::jthread sender([&] {
        protocol::send(ends[0], sent);
        // The start of a message that a dying program never finishes.
        const size_t launch_message = 1;
        write(ends[0], &launch_message, sizeof launch_message) > 0 ? close(ends[0]) : 0;
    });

    const auto got = std::get<protocol::LaunchMessage>(protocol::receive_message(ends[1]).value());
    CHECK(got.launch.kernel == "add");
    CHECK(got.launch.shapes.at(0).regions.at(0).run_bytes == 96);
    CHECK(got.launch.shapes.at(0).mmad.k == 64);
    CHECK(got.launch.streams.at(0).block == 7);
    CHECK(got.launch.streams.at(0).instructions.at(99'999).addresses == isa::Addresses{1, 2, 3});
    CHECK(got.code.at(0).at(0).offset == 42);
    CHECK(!protocol::receive_message(ends[1]));
    close(ends[1]);
}

TEST_CASE("equal values give equal bytes, whatever is in their padding") {
    const auto bytes_over = [](int filler) {
        isa::DecisionSite decision;
        std::memset(static_cast<void*>(&decision), filler, sizeof decision);
        decision.decision = Decision::Blocks;
        decision.site = 3;
        decision.allocation_address = 4;
        return to_bytes(decision);
    };
    CHECK(bytes_over(0) == bytes_over(0xff));
    isa::DecisionSite read;
    from_bytes(bytes_over(0), read);
    CHECK(read == isa::DecisionSite{Decision::Blocks, 3, 4});
    CHECK_THROWS(from_bytes(bytes_over(0).substr(1), read));
}
