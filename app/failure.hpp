#pragma once

#include <cstdint>
#include <string>

namespace halogrid::app {

enum class ExitCode : std::uint8_t {
  ok = 0,
  run_failed = 1,
  bad_input = 2,
  bad_verdict = 3,
  stopped = 4
};

/// Makes any exception that nobody catches end the whole job with one message. Such an exception
/// does not unwind the stack, which matters: closing a file or a communicator would wait for
/// ranks that never come.
void install_failure_handler();

/// How this rank names itself in a message: "rank 3 on node7".
void set_failure_origin(std::string origin);

/// Ends this process from any thread, whereupon the launcher ends the others.
[[noreturn]] void abandon(const std::string& message);

}  // namespace halogrid::app
