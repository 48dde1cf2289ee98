#pragma once

#include <functional>
#include <string_view>

#include "health/figures.hpp"
#include "workloads/axpby.hpp"

namespace halogrid::health {

/// Is told which trial is running. Its answer is for its own rank alone.
using Observer = std::function<Next(std::string_view trial)>;

struct Examined {
  /// Without the throttling, which is for the sensors to say.
  RankFigures figures;
  /// Whether any rank was stopped. The later trials are then unmeasured.
  bool cut_short = false;
};

/// The loads one after another, on all ranks at once, and then the links. All is collective.
class Examination {
 public:
  /// Throws an AgreedError if a device has too little memory for figures that could be judged.
  Examination(const Executor& executor, Seconds duration);

  [[nodiscard]] Examined run(const Observer& observe) const;

 private:
  [[nodiscard]] AxpbySettings vector_settings(Seconds duration) const;

  Executor executor_;
  Seconds duration_;
  Index vector_elements_;
  Index tiles_;
};

}  // namespace halogrid::health
