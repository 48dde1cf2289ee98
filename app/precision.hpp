#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "command.hpp"

namespace halogrid::app {

inline OptionSpec precision_option() {
  return {"precision", "f64|f32", "For this workload alone; before the first command, for all"};
}

template <class T>
std::string precision_name() {
  return std::is_same_v<T, float> ? "f32" : "f64";
}

template <template <class> class TypedWorkload>
std::unique_ptr<Workload> make_in_precision(const Options& options) {
  if (options.choice("precision", {"f64", "f32"}) == "f32") {
    return std::make_unique<TypedWorkload<float>>(options);
  }
  return std::make_unique<TypedWorkload<double>>(options);
}

}  // namespace halogrid::app
