#include "options.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/quantities.hpp"

namespace halogrid::app {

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

bool Options::same_as(const Options& other) const {
  return std::ranges::equal(given_, other.given_, [](const auto& one, const auto& another) {
    return one.first == another.first && one.second.text == another.second.text;
  });
}

void Options::refuse(const std::string& name, const std::string& reason) const {
  if (has(name)) throw InputError("{}: {}", given_.at(name).origin, reason);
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

}  // namespace halogrid::app
