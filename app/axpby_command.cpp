#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "grid/capacity.hpp"
#include "precision.hpp"
#include "progress.hpp"
#include "runtime/quantities.hpp"
#include "workloads/axpby.hpp"

namespace halogrid::app {
namespace {

constexpr Index most_repetitions = 10'000'000;
constexpr Index largest_size = Index{1} << 41;
/// With more ranks than this, the summary lists only the slowest, the median and the fastest.
constexpr std::size_t most_listed_ranks = 16;

template <class T>
Index parse_vector_size(const std::string& text) {
  const Index bytes = parse_size(text);
  if (bytes == 0 || bytes % size_of<T> != 0) {
    throw InputError("{} bytes is not one or more {} values of {} bytes", bytes,
                     precision_name<T>(), sizeof(T));
  }
  if (bytes > largest_size) {
    throw InputError("{} is too large for memory; the limit is {}", text,
                     format_bytes(largest_size));
  }
  return bytes;
}

template <class T>
double parse_scalar(const std::string& text) {
  const double value = parse_real(text);
  if (std::abs(value) <= static_cast<double>(std::numeric_limits<T>::max())) return value;
  throw InputError("{} is out of the range of {}", text, precision_name<T>());
}

/// Collective. Far larger than any cache, unless the smallest device is short of memory.
Index default_size(const Executor& executor) {
  const Index wanted = executor.device.info().is_gpu ? Index{2} << 30 : Index{256} << 20;
  const Index available =
      std::ranges::min(executor.world.all_gather(executor.device.available_bytes()));
  const auto fitting =
      static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(available / 4)));
  return std::clamp(fitting, Index{1} << 20, wanted);
}

std::string describe_rates(const std::vector<RankInfo>& ranks, const std::vector<double>& rates,
                           bool cached) {
  std::vector<std::size_t> listed(rates.size());
  std::iota(listed.begin(), listed.end(), 0);
  std::string text;
  if (listed.size() > most_listed_ranks) {
    std::ranges::sort(listed, {}, [&](std::size_t rank) { return rates[rank]; });
    listed = {listed.front(), listed[listed.size() / 2], listed.back()};
    text = "  the slowest, the median and the fastest rank:\n";
  }
  for (const std::size_t rank : listed) {
    const DeviceInfo& device = ranks[rank].device;
    text += fmt::format("  rank {} on {}, {}: {:.1f} GB/s", rank, ranks[rank].host, device.name,
                        rates[rank]);
    if (const double peak = device.peak_gbytes_per_second; peak > 0) {
      text +=
          fmt::format(", {:.0f}% of the memory's peak of {:.0f}", 100 * rates[rank] / peak, peak);
    }
    text += cached ? " (cached)\n" : "\n";
  }
  return text;
}

template <class T>
class AxpbyWorkload final : public Workload {
 public:
  explicit AxpbyWorkload(const Options& options)
      : size_(options.get("size", parse_vector_size<T>)),
        repetitions_(options.count("repetitions", 1, most_repetitions)),
        save_vectors_(options.flag("save-vectors")),
        settings_{
            .alpha = options.get("alpha", parse_scalar<T>),
            .beta = options.get("beta", parse_scalar<T>),
            .seed = static_cast<std::uint64_t>(options.get("seed", parse_count).value_or(1))} {}

  Preparation prepare(const Context& context) override {
    const Executor& executor = context.executor;
    if (save_vectors_ && context.summary_only) {
      throw AgreedError("--save-vectors cannot go with --summary-only");
    }
    settings_.elements = (size_ ? *size_ : default_size(executor)) / size_of<T>;
    settings_.repetitions = repetitions_.value_or(executor.device.info().is_gpu ? 200 : 20);
    require_memory(executor, Axpby<T>::bytes(settings_),
                   fmt::format("axpby with --size {}", format_bytes(bytes())));

    Preparation preparation;
    preparation.options = {{"precision", precision_name<T>()},
                           {"size", bytes()},
                           {"repetitions", settings_.repetitions},
                           {"seed", static_cast<Index>(settings_.seed)},
                           {"save-vectors", save_vectors_}};
    if (settings_.alpha) preparation.options.push_back({"alpha", *settings_.alpha});
    if (settings_.beta) preparation.options.push_back({"beta", *settings_.beta});
    preparation.saved_bytes = save_vectors_ ? 3 * bytes() * executor.world.size() : 0;
    return preparation;
  }

  Report run(const Context& context, ResultFile& file, const std::string& group) override {
    Axpby<T> axpby(context.executor, settings_);
    const AxpbyVectors<T>& vectors = axpby.vectors();
    if (save_vectors_) {
      file.write_vector({group + "/x", "1"}, vectors.x, vectors.size);
      file.write_vector({group + "/y_start", "1"}, vectors.y, vectors.size);
    }
    const double seconds = axpby.run(observe_rounds(
        context.executor.world, group, {settings_.repetitions, "repetitions", rate(1, 1), "GB/s"}));
    const Faults faults = axpby.verify();
    if (save_vectors_) file.write_vector({group + "/y", "1"}, vectors.y, vectors.size);

    Report report = make_report(context, group, seconds, faults,
                                vectors.fit_into(context.executor.device.info().cache_bytes));
    if (save_vectors_) {
      std::vector<double> alphas;
      std::vector<double> betas;
      for (const auto [alpha, beta] : axpby.scalars()) {
        alphas.push_back(static_cast<double>(alpha));
        betas.push_back(static_cast<double>(beta));
      }
      report.record.details = {{"alpha", "1", alphas}, {"beta", "1", betas}};
    }
    return report;
  }

 private:
  [[nodiscard]] Index bytes() const { return settings_.elements * size_of<T>; }

  [[nodiscard]] double rate(Index repetitions, double seconds) const {
    return 3 * static_cast<double>(bytes()) * static_cast<double>(repetitions) / seconds / 1e9;
  }

  /// Collective.
  [[nodiscard]] Report make_report(const Context& context, const std::string& group,
                                   double own_seconds, Faults own_faults, bool own_cached) const {
    const Communicator& world = context.executor.world;
    const std::vector<double> seconds = world.all_gather(own_seconds);
    std::vector<double> rates;
    std::ranges::transform(seconds, std::back_inserter(rates),
                           [&](double time) { return rate(settings_.repetitions, time); });
    const bool cached = world.any(own_cached);

    Report report;
    std::string status = "ok";
    std::vector<Index> wrong;
    std::vector<std::string> culprits;
    for (const Faults& faults : world.all_gather(own_faults)) {
      if (faults.wrong > 0) {
        culprits.push_back(fmt::format("{} on rank {} ({})", faults.wrong, wrong.size(),
                                       context.ranks[wrong.size()].host));
      }
      if (faults.not_finite > 0) {
        status = "diverged";
        report.failure = "y overflowed; use a smaller --beta or fewer repetitions";
      }
      wrong.push_back(static_cast<Index>(faults.wrong));
    }
    if (!culprits.empty()) {
      status = "wrong_values";
      report.failure = fmt::format("wrong values: {}", fmt::join(culprits, ", "));
    }

    report.record.attributes = {{"status", status},
                                {"seconds", std::ranges::max(seconds)},
                                {"precision", precision_name<T>()},
                                {"size_bytes", bytes()},
                                {"repetitions", settings_.repetitions},
                                {"cached", cached}};
    report.record.per_rank = {{"gbytes_per_second", "GB/s", rates},
                              {"wrong_values", "elements", wrong}};
    report.summary = fmt::format("{}: {}, {} per vector and rank, {} repetitions in {}\n{}  {}\n",
                                 group, precision_name<T>(), format_bytes(bytes()),
                                 settings_.repetitions, format_duration(std::ranges::max(seconds)),
                                 describe_rates(context.ranks, rates, cached),
                                 report.failure.value_or("every value verified"));
    return report;
  }

  std::optional<Index> size_;
  std::optional<Index> repetitions_;
  bool save_vectors_;
  AxpbySettings settings_;
};

}  // namespace

Command axpby_command() {
  return {
      .name = "axpby",
      .description = "Measure memory bandwidth with y = alpha x + beta y, and verify every value",
      .examples =
          "  mpirun -np 8 halogrid axpby --size 4GiB\n"
          "  halogrid axpby --size 1MiB --precision f32 --alpha 2 --beta 0.5 --save-vectors\n",
      .options = {{"size", "BYTES", "Per vector and rank (2GiB on a GPU, 256MiB on a CPU)"},
                  {"repetitions", "N", "Passes through memory (200 on a GPU, 20 on a CPU)"},
                  {"alpha", "A", "Default: drawn from [-1, 1] for each repetition"},
                  {"beta", "B", "Default: drawn from [-1, 1] for each repetition"},
                  {"seed", "N", "For x, y and the drawn scalars (1)"},
                  {"save-vectors", "", "Save x, y before and after, and the scalars"},
                  precision_option()},
      .make = make_in_precision<AxpbyWorkload>};
}

}  // namespace halogrid::app
