#include "config.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "job_settings.hpp"
#include "material_options.hpp"
#include "runtime/quantities.hpp"
#include "runtime/spelling.hpp"
#include "runtime/system_call.hpp"

namespace halogrid::app {
namespace {

constexpr Index largest_config = Index{1} << 20;

std::string read_text(const std::filesystem::path& path) {
  std::string text(largest_config + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (file.gcount() > largest_config)
    throw InputError("the config {} is larger than {}", path.string(),
                     format_bytes(largest_config));
  if (!file.eof()) throw InputError("cannot read the config {}: {}", path.string(), errno_text());
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

toml::table parse_text(const std::string& text, const std::filesystem::path& path) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& failure) {
    throw InputError("{}, line {}: {}", path.string(), failure.source().begin.line,
                     failure.description());
  }
}

std::optional<std::string> scalar_text(const toml::node& node) {
  if (node.is_string()) return node.value<std::string>();
  if (const auto* value = node.as_boolean()) return fmt::to_string(value->get());
  if (const auto* value = node.as_integer()) return fmt::to_string(value->get());
  if (const auto* value = node.as_floating_point()) return fmt::to_string(value->get());
  if (const auto* value = node.as_time()) {
    const toml::time& time = value->get();
    return fmt::format("{}:{}:{}", time.hour, time.minute, time.second);
  }
  return std::nullopt;
}

/// A value as it would be typed on the command line.
std::optional<std::string> option_text(const toml::node& node, const OptionSpec& spec) {
  if (!node.is_array() || !spec.value.ends_with("LIST")) return scalar_text(node);
  std::vector<std::string> entries;
  for (const toml::node& entry : *node.as_array())
    entries.push_back(scalar_text(entry).value_or("?"));
  return fmt::to_string(fmt::join(entries, ","));
}

class ConfigReader {
 public:
  ConfigReader(std::filesystem::path path, std::filesystem::path folder)
      : path_(std::move(path)), folder_(std::move(folder)) {}

  Request read(const std::string& text) {
    Request request;
    const toml::table root = parse_text(text, path_);
    for (const auto& [key, node] : root) {
      const auto command = std::ranges::find(all_commands(), key.str(), &Command::name);
      if (command != all_commands().end()) {
        add_steps(*command, node);
      } else {
        add_option(request.options, key.str(), node, nullptr);
      }
    }
    for (auto& [position, step] : steps_) request.steps.push_back(std::move(step));
    return request;
  }

 private:
  [[nodiscard]] std::string place(const toml::node& node) const {
    return fmt::format("{}, line {}", path_.string(), node.source().begin.line);
  }

  void add_steps(const Command& command, const toml::node& node) {
    if (node.is_array_of_tables()) {
      for (const toml::node& table : *node.as_array()) add_step(command, table);
    } else if (node.is_table()) {
      add_step(command, node);
    } else {
      throw InputError("{}: '{}' must be a table: [{}]", place(node), command.name, command.name);
    }
  }

  void add_step(const Command& command, const toml::node& table) {
    Step& step = steps_[table.source().begin] = {&command, {}};
    for (const auto& [key, node] : *table.as_table())
      add_option(step.options, key.str(), node, &command);
  }

  /// `command` is null at the top level.
  void add_option(Options& options, std::string_view key, const toml::node& node,
                  const Command* command) const {
    std::string name(key);
    std::ranges::replace(name, '_', '-');
    const std::vector<OptionSpec>& specs = command != nullptr ? command->options : job_options();
    const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
    if (spec == specs.end() || name == "config") {
      throw InputError("{}: unknown key '{}'{}{}", place(node), key,
                       command != nullptr ? fmt::format(" in [{}]", command->name) : "",
                       advice(name, command));
    }

    const std::string origin = fmt::format("{}: {}", place(node), key);
    if (options.has(name)) throw InputError("{} is given twice", origin);
    std::optional<std::string> text = option_text(node, *spec);
    if (!text || text->find('\0') != std::string::npos) {
      throw InputError("{} must be {}", origin,
                       spec->value.empty() ? "true or false" : spec->value);
    }
    if (spec->value == "FILE" && !text->empty()) text = (folder_ / *text).string();
    options.set(name, {*text, origin});
  }

  static std::string advice(const std::string& name, const Command* command) {
    if (name == "config") return "; one config cannot include another";
    if (std::ranges::count(job_options(), name, &OptionSpec::name) > 0)
      return "; it belongs above the first table";
    if (const std::vector<std::string> owners = commands_with(name); !owners.empty())
      return fmt::format("; it belongs in [{}]", fmt::join(owners, "] or ["));
    std::vector<std::string> names;
    for (const Command& other : all_commands()) {
      if (command == nullptr) names.push_back(other.name);
    }
    for (const OptionSpec& spec : command != nullptr ? command->options : job_options())
      names.push_back(spec.name);
    return suggestion(name, names);
  }

  std::filesystem::path path_;
  std::filesystem::path folder_;
  /// TOML's tables have no order, but the steps run in that of the file.
  std::map<toml::source_position, Step> steps_;
};

}  // namespace

Request read_config(const Communicator& world, const std::filesystem::path& path) {
  // One rank reads, so that the config may be a pipe, or a file on that rank's node alone.
  std::string text;
  std::string folder;
  agree(world, [&] {
    if (!world.is_root()) return;
    text = read_text(path);
    if (std::filesystem::is_regular_file(path) && path != "/dev/stdin") folder = path.parent_path();
  });
  text = world.broadcast(std::move(text));
  folder = world.broadcast(std::move(folder));
  Request request;
  agree(world, [&] { request = ConfigReader(path, folder).read(text); });
  return request;
}

Request parse_config(const std::string& text, const std::filesystem::path& origin) {
  return ConfigReader(fmt::format("the config in {}", origin.string()), {}).read(text);
}

Request merge(Request config, const Request& command_line) {
  if (const std::optional<std::string> device = command_line.options.text("device");
      device && (device == "cpu") != (config.options.text("device") == "cpu")) {
    for (const char* name : {"gpu-map", "share-gpus", "transport", "no-telemetry"})
      config.options.erase(name);
  }
  config.options.override_with(command_line.options, job_options());
  if (command_line.options.has("precision")) {
    for (Step& step : config.steps) step.options.erase("precision");
  }

  std::vector<bool> matched(config.steps.size());
  for (const Step& step : command_line.steps) {
    std::size_t i = 0;
    while (i < matched.size() && (matched[i] || config.steps[i].command != step.command)) ++i;
    if (i == matched.size()) {
      config.steps.push_back(step);
    } else {
      matched[i] = true;
      if (step.options.has("input")) {
        for (const char* name : {"nx", "ny"}) config.steps[i].options.erase(name);
      }
      MaterialOptions::displace(config.steps[i].options, step.options);
      config.steps[i].options.override_with(step.options, step.command->options);
    }
  }
  for (Step& step : config.steps) step.options.inherit("precision", config.options);
  return config;
}

std::string write_options(const std::vector<Attribute>& options) {
  std::ostringstream out;
  for (const Attribute& option : options) {
    out << option.name << " = ";
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, std::string>) {
            out << toml::toml_formatter(toml::value<T>(value),
                                        toml::format_flags::allow_unicode_strings);
          } else {
            out << fmt::to_string(value);
          }
        },
        option.value);
    out << '\n';
  }
  return out.str();
}

Attribute duration_attribute(std::string name, Seconds duration) {
  return {std::move(name), fmt::format("{}s", duration.count())};
}

std::string write_config(const std::vector<Attribute>& options,
                         const std::vector<ConfigTable>& tables) {
  std::ostringstream out;
  out << write_options(options);
  for (const ConfigTable& table : tables) {
    const bool repeated = std::ranges::count(tables, table.name, &ConfigTable::name) > 1;
    out << (repeated ? "\n[[" + table.name + "]]\n" : "\n[" + table.name + "]\n");
    out << table.options;
  }
  return out.str();
}

}  // namespace halogrid::app
