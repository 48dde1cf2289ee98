#include "health/examination.hpp"

#include <algorithm>

#include "grid/capacity.hpp"
#include "health/hash_trial.hpp"
#include "health/link_trial.hpp"
#include "health/sweep_trial.hpp"

namespace halogrid::health {
namespace {

constexpr double share_for_links = 0.1;

/// `wanted`, or where memory is short as little as `least`.
Index fitting(const Executor& executor, Index least, Index wanted, Index bytes_each) {
  return std::max(least, default_count(executor, wanted, bytes_each));
}

Figure figure_of(const LoadResult& result, double work_per_repetition) {
  return {static_cast<double>(result.repetitions) * work_per_repetition / result.seconds,
          result.wrong_values + result.wrong_rounds};
}

}  // namespace

Examination::Examination(const Executor& executor, Seconds duration)
    : executor_(executor), duration_(duration) {
  const DeviceInfo& device = executor.device.info();
  // On a GPU, smaller vectors would fit into the cache, and a smaller grid would leave it idle.
  vector_elements_ = device.is_gpu ? fitting(executor, 1 << 26, 1 << 28, 2 * size_of<double>)
                                   : fitting(executor, 1 << 20, 1 << 24, 2 * size_of<double>);
  tiles_ = device.is_gpu ? fitting(executor, 1024, 4096, SweepTrial::bytes_per_tile)
                         : fitting(executor, 4, 16, SweepTrial::bytes_per_tile);
  require_memory(
      executor,
      std::max({Axpby<double>::bytes(vector_settings({})), tiles_ * SweepTrial::bytes_per_tile,
                HashTrial::bytes(device), LinkEnd::bytes(device)}),
      "check");
}

AxpbySettings Examination::vector_settings(Seconds duration) const {
  return {
      .elements = vector_elements_,
      .repetitions = Axpby<double>::round_repetitions(executor_.device.info(), vector_elements_),
      .duration = duration,
      .alpha = {},
      .beta = {},
      .seed = 1};
}

Examined Examination::run(const Observer& observe) const {
  const Communicator& world = executor_.world;
  const Seconds for_links = world.size() > 1 ? share_for_links * duration_ : Seconds(0);
  const Seconds each = (duration_ - for_links) / trials.size();

  const auto load_memory = [&](const LoadObserver& observer) {
    Axpby<double> axpby(executor_, vector_settings(each));
    axpby.run(observer);
    return std::pair(axpby.verify().load,
                     3e-9 * static_cast<double>(vector_elements_ * size_of<double>));
  };
  const auto load_floating_point = [&](const LoadObserver& observer) {
    const Communicator alone(MPI_COMM_SELF);
    SweepTrial trial({alone, executor_.device, executor_.transport, executor_.watchdog}, tiles_);
    world.barrier();
    return std::pair(trial.run(each, observer), 1e-9);
  };
  const auto load_integers = [&](const LoadObserver& observer) {
    HashTrial trial(executor_.device, executor_.watchdog);
    world.barrier();
    return std::pair(trial.run(each, observer), 1e-6);
  };
  // Each also gives the work of a repetition, in the unit of its rate.
  const PerTrial<std::function<std::pair<LoadResult, double>(const LoadObserver&)>> loads{
      load_memory, load_floating_point, load_integers};

  Examined examined;
  for (std::size_t t = 0; t < trials.size(); ++t) {
    const auto [result, work] =
        loads.at(t)([&](Index /*done*/) { return observe(trials.at(t).name); });
    examined.figures.loads.at(t) = figure_of(result, work);
    examined.cut_short = world.any(result.cut_short);
    if (examined.cut_short) return examined;
  }
  const LinkResult links =
      try_links(executor_, for_links, [&](Index /*done*/) { return observe("links"); });
  examined.figures.link = links.figure;
  examined.cut_short = links.cut_short;
  return examined;
}

}  // namespace halogrid::health
