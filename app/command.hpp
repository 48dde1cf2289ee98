#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grid/executor.hpp"
#include "io/record.hpp"
#include "io/result_file.hpp"
#include "io/saved_result.hpp"
#include "options.hpp"
#include "telemetry.hpp"

namespace halogrid::app {

class Pacer;

/// What all workloads of a job share.
struct Context {
  Executor executor;
  const std::vector<RankInfo>& ranks;
  /// A workload runs its timed part under this.
  Telemetry& telemetry;
  bool summary_only = false;

  /// Collective. For an option that saves bulk datasets.
  void allow_bulk(const std::string& option) const {
    if (summary_only) throw AgreedError(option + " cannot go with --summary-only");
  }
};

/// What a workload needs, known before any workload runs.
struct Preparation {
  /// Every option, with the defaults filled in.
  std::vector<Attribute> options;
  Index saved_bytes = 0;
  std::vector<std::filesystem::path> inputs;
  /// These are for a workload that can go on from where it was stopped.
  Index state_bytes = 0;
  std::optional<std::uint64_t> problem_hash = {};
};

struct Verdict {
  std::string status;
  std::string text;
};

struct Report {
  Record record;
  /// For people: whole lines.
  std::string summary;
  /// Why the verdict is bad, if it is.
  std::optional<std::string> failure;
  Work work;
  /// False if it was stopped early, and for a checkpoint.
  bool finished = true;
};

/// One use of a command. Its constructor takes the options and may throw an InputError.
class Workload {
 public:
  Workload() = default;
  virtual ~Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// Collective. Finds whatever is wrong with the input, and throws it as an AgreedError.
  virtual Preparation prepare(const Context& context) = 0;

  /// The same for what takes long to find. It comes when all quicker refusals are past.
  virtual void check_values(const Context& /*context*/) {}

  /// After `prepare`, takes up an earlier run on the same problem, or throws an InputError. By
  /// default it starts over.
  virtual void resume(const SavedResult& /*earlier*/, const std::string& /*group*/) {}

  /// Collective. Writes its bulk datasets under `group`, and frees the device's memory again.
  virtual Report run(const Context& context, ResultFile& file, const std::string& group,
                     Pacer& pacer) = 0;
};

struct Command {
  std::string name;
  std::string description;
  std::string examples;
  std::vector<OptionSpec> options;
  /// Null for one that has no work and no group.
  std::unique_ptr<Workload> (*make)(const Options&) = nullptr;
  /// Whether a verdict on the CPU would be mistaken for one on GPUs that are missing.
  bool judges_gpus = false;
};

template <class Kind>
std::unique_ptr<Workload> make_workload(const Options& options) {
  return std::make_unique<Kind>(options);
}

/// A command with its options.
struct Step {
  const Command* command = nullptr;
  Options options;
};

/// A job as the command line or a config file states it.
struct Request {
  Options options;
  std::vector<Step> steps;
};

Command axpby_command();
Command check_command();
Command fieldmul_command();
Command jacobi_command();
Command poseidon_command();
Command solve_command();
Command stencil_command();
Command devices_command();

/// Those that a job can have.
const std::vector<Command>& all_commands();

/// The names of the commands that have an option.
std::vector<std::string> commands_with(std::string_view option,
                                       const std::vector<Command>& among = all_commands());

}  // namespace halogrid::app
