#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/errors.hpp"
#include "runtime/index.hpp"

namespace halogrid::app {

/// An option, as the command line, the config file and the help all know it.
struct OptionSpec {
  std::string name;
  /// The help's word for the value. Empty for a flag; FILE for a path.
  std::string value;
  /// Empty for an option that the help does not list.
  std::string help;
  /// Options that cannot go with this one. The command line's displace the config's.
  std::vector<std::string> excludes = {};
};

/// The text of the options that were given, whichever way they came.
class Options {
 public:
  struct Given {
    std::string text;
    /// For messages: "--nx" or "run.toml, line 3: nx".
    std::string origin;
  };

  void set(const std::string& name, Given given) { given_[name] = std::move(given); }
  void erase(const std::string& name) { given_.erase(name); }
  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }

  /// Takes `outer`'s value for an option that is not given here.
  void inherit(const std::string& name, const Options& outer) {
    if (outer.has(name)) given_.try_emplace(name, outer.given_.at(name));
  }

  /// Takes over everything in `winner`.
  void override_with(const Options& winner, std::span<const OptionSpec> specs);

  /// Throws an InputError if two of the options exclude each other.
  void check_exclusions(std::span<const OptionSpec> specs) const;

  /// Whether the command line gave it.
  [[nodiscard]] bool is_typed(const std::string& name) const {
    return has(name) && given_.at(name).origin.starts_with("--");
  }

  /// Whether both have the same options with the same text.
  [[nodiscard]] bool same_as(const Options& other) const;

  /// Throws an InputError that names the option, if it is given.
  void refuse(const std::string& name, const std::string& reason) const;

  /// The option's value, if given. An InputError from `parse` gains the option's origin.
  template <class Parse>
  [[nodiscard]] auto get(const std::string& name, Parse parse) const
      -> std::optional<std::invoke_result_t<Parse, std::string>> {
    const auto given = given_.find(name);
    if (given == given_.end()) return std::nullopt;
    try {
      return parse(given->second.text);
    } catch (const InputError& error) {
      throw InputError("{}: {}", given->second.origin, error.what());
    }
  }

  [[nodiscard]] std::optional<std::string> text(const std::string& name) const {
    return get(name, [](const std::string& given) { return given; });
  }
  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> path(const std::string& name) const;
  [[nodiscard]] std::optional<Index> count(const std::string& name, Index least, Index most) const;
  [[nodiscard]] std::optional<std::string> choice(
      const std::string& name, const std::vector<std::string_view>& choices) const;

 private:
  std::map<std::string, Given> given_;
};

}  // namespace halogrid::app
