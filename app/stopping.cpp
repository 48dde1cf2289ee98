#include "stopping.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>

#include "environment.hpp"
#include "io/scratch_path.hpp"
#include "runtime/system_call.hpp"

namespace halogrid::app {
namespace {

struct StopSignal {
  int number;
  const char* name;
};

constexpr auto stop_signals = std::to_array<StopSignal>({{SIGUSR1, "SIGUSR1"},
                                                         {SIGUSR2, "SIGUSR2"},
                                                         {SIGXCPU, "SIGXCPU"},
                                                         {SIGTERM, "SIGTERM"},
                                                         {SIGINT, "Ctrl-C"},
                                                         {SIGHUP, "SIGHUP"}});

std::atomic<int> received_signal = 0;
std::atomic<bool> is_gentle = false;

extern "C" void on_signal(int signal) {
  const bool is_warning = signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGXCPU;
  const bool insists = signal == SIGQUIT || (signal == SIGINT && received_signal == SIGINT);
  if (is_warning || (is_gentle && !insists)) {
    received_signal = signal;
    return;
  }
  ScratchPath::remove_all();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void handle(int signal) {
  struct sigaction action{};
  check_system(sigaction(signal, nullptr, &action), "sigaction");
  // As under nohup.
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  check_system(sigaction(signal, &action, nullptr), "sigaction");
}

}  // namespace

void install_signal_handlers() {
  // A reader of the summary that leaves early, or a limit on file sizes, becomes a failed write.
  for (const int signal : {SIGPIPE, SIGXFSZ})
    check_system(std::signal(signal, SIG_IGN) == SIG_ERR ? -1 : 0, "signal");
  for (const StopSignal& signal : stop_signals) handle(signal.number);
  handle(SIGQUIT);
}

void stop_gently() { is_gentle = true; }

int stop_signal() { return received_signal; }

TimeLimit::TimeLimit(std::optional<Seconds> limit, const Stopwatch& process)
    : process_(process), end_seconds_(limit ? limit->count() : HUGE_VAL) {
  const std::optional<Seconds> allocated = rest_of_allocation();
  if (allocated && process.seconds() + allocated->count() < end_seconds_) {
    end_seconds_ = process.seconds() + allocated->count();
    name_ = "the end of the allocation";
  }
  end_seconds_ -= 0.1 + std::min(end_seconds_ / 20, 30.0);
}

bool stop_is_due(const Communicator& world, const TimeLimit& limit) {
  return world.any(stop_signal() != 0 || limit.seconds_left() <= 0);
}

std::string cause_of_stop(const Communicator& world, const TimeLimit& limit) {
  const int signal = std::ranges::max(world.all_gather(stop_signal()));
  const auto* found = std::ranges::find(stop_signals, signal, &StopSignal::number);
  return found == stop_signals.end() ? limit.name() : found->name;
}

}  // namespace halogrid::app
