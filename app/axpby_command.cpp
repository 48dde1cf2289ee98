#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "config.hpp"
#include "grid/capacity.hpp"
#include "load_report.hpp"
#include "precision.hpp"
#include "runtime/quantities.hpp"
#include "workloads/axpby.hpp"

namespace halogrid::app {
namespace {

constexpr Index most_repetitions = 10'000'000;
constexpr Index largest_size = Index{1} << 41;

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

std::string share_of_peak(const DeviceInfo& device, double rate) {
  const double peak = device.peak_gbytes_per_second;
  if (peak == 0) return "";
  return fmt::format(", {:.0f}% of the memory's peak of {:.0f}", 100 * rate / peak, peak);
}

template <class T>
class AxpbyWorkload final : public Workload {
 public:
  explicit AxpbyWorkload(const Options& options)
      : size_(options.get("size", parse_vector_size<T>)),
        repetitions_(options.count("repetitions", 1, most_repetitions)),
        save_vectors_(options.flag("save-vectors")),
        settings_{
            .duration = options.get("duration", parse_duration),
            .alpha = options.get("alpha", parse_scalar<T>),
            .beta = options.get("beta", parse_scalar<T>),
            .seed = static_cast<std::uint64_t>(options.get("seed", parse_count).value_or(1))} {}

  Preparation prepare(const Context& context) override {
    const Executor& executor = context.executor;
    if (save_vectors_) context.allow_bulk("--save-vectors");
    const DeviceInfo& device = executor.device.info();
    // Far larger than any cache.
    const Index usual_size = device.is_gpu ? Index{2} << 30 : Index{256} << 20;
    settings_.elements = size_ ? *size_ / size_of<T>
                               : default_count(executor, usual_size / size_of<T>, 2 * size_of<T>);
    settings_.repetitions = settings_.duration
                                ? Axpby<T>::round_repetitions(device, settings_.elements)
                                : repetitions_.value_or(device.is_gpu ? 200 : 20);
    require_memory(executor, Axpby<T>::bytes(settings_),
                   fmt::format("axpby with --size {}", format_bytes(bytes())));

    Preparation preparation;
    preparation.options = {{"precision", precision_name<T>()},
                           {"size", bytes()},
                           settings_.duration ? duration_attribute("duration", *settings_.duration)
                                              : Attribute{"repetitions", settings_.repetitions},
                           {"seed", static_cast<Index>(settings_.seed)},
                           {"save-vectors", save_vectors_}};
    if (settings_.alpha) preparation.options.push_back({"alpha", *settings_.alpha});
    if (settings_.beta) preparation.options.push_back({"beta", *settings_.beta});
    preparation.saved_bytes = save_vectors_ ? 3 * bytes() * executor.world.size() : 0;
    return preparation;
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    Axpby<T> axpby(context.executor, settings_);
    const AxpbyVectors<T>& vectors = axpby.vectors();
    if (save_vectors_) {
      file.write_vector({group + "/x", "1"}, vectors.x, vectors.size);
      file.write_vector({group + "/y_start", "1"}, vectors.y, vectors.size);
    }
    const bool whole = context.telemetry.during([&] {
      return axpby.run(observe_load(
          context.executor.world, group,
          {settings_.repetitions, "repetitions", gbytes(), "GB/s", settings_.duration}, pacer));
    });
    if (context.executor.world.any(!whole)) return abandoned_load(file, group);
    const AxpbyResult result = axpby.verify();
    if (save_vectors_) file.write_vector({group + "/y", "1"}, vectors.y, vectors.size);

    Report report = make_report(context, group, result,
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

  /// Of one repetition.
  [[nodiscard]] double gbytes() const { return 3 * static_cast<double>(bytes()) / 1e9; }

  /// Collective.
  [[nodiscard]] Report make_report(const Context& context, const std::string& group,
                                   const AxpbyResult& result, bool own_cached) const {
    const bool cached = context.executor.world.any(own_cached);
    const bool overflowed = context.executor.world.any(result.overflowed);
    const std::string overflow = "y overflowed; use a smaller --beta or fewer repetitions";
    const LoadReport load(context, {"gbytes_per_second", "GB", gbytes()}, result.load);
    Report report = load.report(
        fmt::format("{}: {}, {} per vector and rank, {} repetitions", group, precision_name<T>(),
                    format_bytes(bytes()), load.least_repetitions()),
        overflowed ? overflow : "every value verified",
        [cached](const DeviceInfo& device, double rate) {
          return share_of_peak(device, rate) + (cached ? " (cached)" : "");
        });
    std::vector<Attribute>& attributes = report.record.attributes;
    if (overflowed && !report.failure) {
      report.failure = overflow;
      report.finished = true;
      report.record.set_status("diverged");
    }
    attributes.insert(attributes.end(),
                      {{"precision", precision_name<T>()}, {"size_bytes", bytes()}});
    load.add_repetitions(report.record, cached);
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
                  duration_option({"repetitions"}),
                  {"alpha", "A", "Default: drawn from [-1, 1] for each repetition"},
                  {"beta", "B", "Default: drawn from [-1, 1] for each repetition"},
                  {"seed", "N", "For x, y and the drawn scalars (1)"},
                  {"save-vectors", "", "Save x, y before and after, and the scalars"},
                  precision_option()},
      .make = make_in_precision<AxpbyWorkload>};
}

}  // namespace halogrid::app
