#include "config.hpp"
#include "element_check.hpp"
#include "grid/capacity.hpp"
#include "load_report.hpp"
#include "poseidon/batch.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

constexpr Index most_hashes = Index{1} << 40;

std::optional<Index> arity_option(const Options& options, const std::string& name) {
  const std::optional<std::string> text = options.choice(name, {"2", "4", "8", "11"});
  return text ? std::optional(parse_count(*text)) : std::nullopt;
}

class PoseidonWorkload final : public Workload {
 public:
  explicit PoseidonWorkload(const Options& options)
      : input_(options.path("input")),
        hashes_(options.count("hashes", 1, most_hashes)),
        offset_(options.get("offset", parse_count).value_or(0)),
        duration_(options.get("duration", parse_duration)),
        settings_{.arity = arity_option(options, "arity").value_or(11),
                  .tree_arity = arity_option(options, "tree-arity"),
                  .uploads = input_.has_value()} {}

  Preparation prepare(const Context& context) override {
    const Executor& executor = context.executor;
    const DeviceInfo& device = executor.device.info();
    Preparation preparation;
    agree(executor.world,
          [&] { preparation = input_ ? open_input(*input_, device) : choose_count(device); });
    plan_ =
        std::make_unique<poseidon::Plan>(settings_, executor.world.rank(), executor.world.size(),
                                         device, executor.device.available_bytes());
    require_memory(executor, plan_->device_bytes(), "poseidon");

    preparation.options.push_back({"arity", settings_.arity});
    if (settings_.tree_arity) preparation.options.push_back({"tree-arity", *settings_.tree_arity});
    if (duration_) preparation.options.push_back(duration_attribute("duration", *duration_));
    preparation.saved_bytes = context.summary_only ? 0 : settings_.hashes * size_of<Uint256>;
    return preparation;
  }

  void check_values(const Context& context) override {
    if (!elements_) return;
    const Stopwatch stopwatch;
    check_elements(context.executor.world, *elements_,
                   {plan_->own.begin * settings_.arity, plan_->own.end * settings_.arity},
                   poseidon::Prime::value, poseidon::Prime::name);
    whole_seconds_ = stopwatch.seconds();
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    const Communicator& world = context.executor.world;
    world.barrier();
    const Stopwatch whole;
    poseidon::Batch batch(context.executor, *plan_,
                          elements_ ? poseidon::Input(elements_->source())
                                    : poseidon::Counting{static_cast<std::uint64_t>(offset_)});
    bool hashed_all = false;
    context.telemetry.during([&] {
      const LoadObserver observe = observe_load(
          world, group, {plan_->own.size(), "hashes", 1e-6, "Mhash/s", duration_}, pacer);
      const auto hash_into = [&](const ElementSink& sink) {
        hashed_all = batch.run(sink, observe);
      };
      if (context.summary_only) {
        hash_into({});
      } else {
        file.write_elements(group + "/digests", settings_.hashes, hash_into);
      }
      whole_seconds_ += whole.seconds();
      const Seconds left = duration_.value_or(Seconds(0)) - Seconds(whole.seconds());
      if (hashed_all && left.count() > 0) batch.hold_load(left, observe);
    });
    if (!hashed_all) return abandoned_load(file, group);
    if (const std::optional<Uint256>& root = batch.result().root) {
      file.write_elements(group + "/root", 1, [&](const ElementSink& sink) {
        if (world.is_root()) sink(0, {&*root, 1});
      });
    }
    return make_report(context, group, batch.result());
  }

 private:
  Preparation open_input(const std::string& path, const DeviceInfo& device) {
    elements_ = std::make_unique<ElementArray>(InputFile(path), "elements", device.host_threads);
    const std::string origin =
        fmt::format("{} has {} elements", elements_->label(), elements_->size());
    if (elements_->size() % settings_.arity != 0)
      throw InputError("{}, which is no multiple of --arity {}", origin, settings_.arity);
    settings_.hashes = elements_->size() / settings_.arity;
    if (settings_.hashes > most_hashes)
      throw InputError("{}; the limit is {} hashes", origin, most_hashes);
    check_leaves(origin);

    Preparation preparation{.options = {{"input", std::filesystem::absolute(path).string()}},
                            .inputs = elements_->files()};
    preparation.inputs.emplace_back(path);
    return preparation;
  }

  Preparation choose_count(const DeviceInfo& device) {
    const Index usual = Index{1} << (device.is_gpu ? 22 : 12);
    settings_.hashes =
        hashes_.value_or(poseidon::largest_power(settings_.tree_arity.value_or(2), usual));
    check_leaves(fmt::format("--hashes is {}", settings_.hashes));
    return {.options = {{"hashes", settings_.hashes}, {"offset", offset_}}, .inputs = {}};
  }

  void check_leaves(const std::string& origin) const {
    if (!settings_.tree_arity) return;
    const Index arity = *settings_.tree_arity;
    const Index below = poseidon::largest_power(arity, settings_.hashes);
    if (below == settings_.hashes) return;
    throw InputError(
        "{}, so the tree has {} leaves, which is no power of --tree-arity {}; the nearest are {} "
        "and {}",
        origin, settings_.hashes, arity, below, below * arity);
  }

  /// Collective.
  [[nodiscard]] Report make_report(const Context& context, const std::string& group,
                                   const poseidon::BatchResult& result) const {
    const Communicator& world = context.executor.world;
    const LoadReport load(context, {"mhashes_per_second", "Mhash", 1e-6}, result.hashing);
    const std::vector<Index> checked = world.all_gather(result.checked);
    const Index repeated =
        std::reduce(load.repetitions().begin(), load.repetitions().end()) - settings_.hashes;
    Report report =
        load.report(fmt::format("{}: arity {}, {}{}", group, settings_.arity,
                                counted(settings_.hashes, "hash", "es"),
                                repeated > 0 ? fmt::format(" and {} repeated ones", repeated) : ""),
                    fmt::format("samples verified on the host: {}{}",
                                std::reduce(checked.begin(), checked.end()),
                                repeated > 0 ? "; all repeated hashes match the first pass" : ""));

    const double whole_seconds = world.max(whole_seconds_);
    const double whole_rate = static_cast<double>(settings_.hashes) / whole_seconds / 1e6;
    std::vector<Attribute>& attributes = report.record.attributes;
    attributes.insert(attributes.end(), {{"arity", settings_.arity},
                                         {"hashes", settings_.hashes},
                                         {"file_to_file_seconds", whole_seconds},
                                         {"file_to_file_mhashes_per_second", whole_rate}});
    report.record.per_rank.push_back({"hashes_made", "hashes", load.repetitions()});
    if (result.root && settings_.tree_arity) {
      const double seconds = world.max(result.tree_seconds);
      attributes.insert(attributes.end(), {{"tree_arity", *settings_.tree_arity},
                                           {"tree_seconds", seconds},
                                           {"root_hex", hexadecimal(*result.root)}});
      report.summary += fmt::format("  tree of arity {} in {}: root {}\n", *settings_.tree_arity,
                                    format_duration(seconds), hexadecimal(*result.root));
    }
    report.summary += fmt::format(
        "  from {} to {} in {}: {:.3g} Mhash/s in all\n", elements_ ? "file" : "counting",
        context.summary_only ? "host memory" : "file", format_duration(whole_seconds), whole_rate);
    return report;
  }

  std::optional<std::string> input_;
  std::optional<Index> hashes_;
  Index offset_;
  std::optional<Seconds> duration_;
  poseidon::Settings settings_;
  std::unique_ptr<ElementArray> elements_;
  std::unique_ptr<poseidon::Plan> plan_;
  /// Of checking the input, and of the first pass with its set-up and its I/O.
  double whole_seconds_ = 0;
};

}  // namespace

Command poseidon_command() {
  return {
      .name = "poseidon",
      .description =
          "Hash with Filecoin's Poseidon over BLS12-381, and build a tree of the digests",
      .examples =
          "  mpirun -np 8 halogrid poseidon --hashes 2^30 --tree-arity 8 --summary-only\n"
          "  halogrid poseidon --arity 2 --input leaves.h5 --tree-arity 2 -o tree.h5\n",
      .options = {{"arity", "2|4|8|11", "Elements in one hash (11)"},
                  {"hashes", "N", "Of all ranks together (2^22 on GPUs, 2^12 on CPUs)"},
                  {"offset", "N", "Element i is i + N (0)"},
                  {"input", "FILE", "HDF5 with elements, (n, 4) uint64", {"hashes", "offset"}},
                  {"tree-arity", "2|4|8|11", "Build the tree over the digests, and give its root"},
                  duration_option({})},
      .make = make_workload<PoseidonWorkload>};
}

}  // namespace halogrid::app
