#include "options.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> distances(to.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal =
          std::exchange(distances[j], std::min({replaced, distances[j] + 1, distances[j - 1] + 1}));
    }
  }
  return distances.back();
}

}  // namespace

void Options::override_with(const Options& winner, std::span<const OptionSpec> specs) {
  for (const OptionSpec& spec : specs) {
    for (const std::string& excluded : spec.excludes) {
      if (winner.has(spec.name)) erase(excluded);
      if (winner.has(excluded)) erase(spec.name);
    }
  }
  for (const auto& [name, given] : winner.given_) set(name, given);
}

void Options::check_exclusions(std::span<const OptionSpec> specs) const {
  for (const OptionSpec& spec : specs) {
    for (const std::string& excluded : spec.excludes) {
      if (!has(spec.name) || !has(excluded)) continue;
      throw InputError("{} cannot go with {}", given_.at(spec.name).origin,
                       given_.at(excluded).origin);
    }
  }
}

bool Options::flag(const std::string& name) const {
  return choice(name, {"true", "false"}) == "true";
}

std::optional<std::string> Options::path(const std::string& name) const {
  return get(name, [](const std::string& text) {
    if (text.empty() || text.ends_with('/'))
      throw InputError("'{}' is not the name of a file", text);
    return text;
  });
}

std::optional<Index> Options::count(const std::string& name, Index least, Index most) const {
  return get(name, [&](const std::string& text) {
    const Index value = parse_count(text);
    if (value < least) throw InputError("{} is too small; the least is {}", text, least);
    if (value > most) throw InputError("{} is too large; the limit is {}", text, most);
    return value;
  });
}

std::optional<std::string> Options::choice(const std::string& name,
                                           const std::vector<std::string_view>& choices) const {
  return get(name, [&](const std::string& text) {
    if (std::ranges::find(choices, text) != choices.end()) return text;
    throw InputError("'{}' is not one of {}", text, fmt::join(choices, ", "));
  });
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const auto distance = [&](const std::string& name) { return edit_distance(typed, name); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > 1 + nearest->size() / 4) return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

}  // namespace halogrid::app
