// Messages over a socket between davsim and the user's process.
#pragma once

#include <optional>

#include "common/protocol/messages.h"

namespace davsim::protocol {

/// The environment variable that gives the user's process the number of its descriptor.
constexpr const char* channel_variable = "DAVSIM_CHANNEL";

void send(int socket, const Setup& setup);
/// A launch's streams are freed as they go, so that the two processes do not both hold the whole trace.
void send(int socket, Message message);
void send_seconds(int socket, double seconds);

/// These are empty once the other end has closed, even in the middle of a message.
std::optional<Setup> receive_setup(int socket);
std::optional<Message> receive_message(int socket);
std::optional<double> receive_seconds(int socket);

} // namespace davsim::protocol
