#include "command_line.hpp"

#include <algorithm>
#include <cctype>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "job_settings.hpp"
#include "runtime/spelling.hpp"
#include "version.hpp"

namespace halogrid::app {
namespace {

constexpr const char* description =
    "halogrid solves five-point systems on GPU clusters and measures what each GPU delivers.\n"
    "Start one rank per GPU. Commands run in the order given and share one result file.\n";

constexpr const char* examples =
    "Examples:\n"
    "  halogrid axpby jacobi\n"
    "  mpirun -np 8 halogrid jacobi --problem laplace --nx 16382 --ny 16382 -o run.h5\n"
    "  mpirun -np 8 halogrid devices --gpu-map 2,3,0,1,6,7,4,5\n"
    "  srun halogrid --config configs/poisson.toml\n"
    "  halogrid report run.h5 --html run.html\n\n"
    "Counts may be 1000000, 1_000_000, 1e6 or 2^20; sizes 512MiB or 4GB; durations 90s, 30m or\n"
    "01:30:00. 'halogrid COMMAND --help' lists a command's options.\n\n"
    "Exit codes: 0 done, 1 failed while running, 2 bad options or input, 3 ran with a bad "
    "verdict,\n"
    "4 stopped early and can be resumed.";

void declare(CLI::App& parser, std::span<const OptionSpec> specs) {
  for (const OptionSpec& spec : specs) {
    const std::string names = (spec.name == "output" ? "-o,--" : "--") + spec.name;
    CLI::Option* option = spec.value.empty() ? parser.add_flag(names)
                                             : parser.add_option(names)->type_name(spec.value);
    option->description(spec.help);
    if (spec.help.empty()) option->group("");
  }
}

CLI::App* declare(CLI::App& parser, const Command& command) {
  CLI::App* sub = parser.add_subcommand(command.name, command.description)->group("Commands");
  sub->footer("Examples:\n" + command.examples +
              "\n'halogrid --help' lists the options for the whole run.");
  declare(*sub, command.options);
  return sub;
}

Options collect(const CLI::App& parser, std::span<const OptionSpec> specs) {
  Options options;
  for (const OptionSpec& spec : specs) {
    const std::string name = "--" + spec.name;
    const std::vector<std::string>& values = parser.get_option(name)->results();
    if (values.empty()) continue;
    if (std::ranges::count(values, values.front()) < std::ssize(values)) {
      throw InputError("{} is given more than once: {}", name, fmt::join(values, ", "));
    }
    if (values.front().starts_with("--"))
      throw InputError("{} needs a value: {}", name, spec.value);
    options.set(spec.name, {values.front(), name});
  }
  return options;
}

[[noreturn]] void refuse_argument(const std::string& argument) {
  const std::string typed = argument.substr(0, argument.find('='));
  std::vector<std::string> names;
  for (const OptionSpec& spec : job_options()) names.push_back("--" + spec.name);
  std::vector commands = all_commands();
  commands.push_back(report_command());
  for (const Command& command : commands) {
    names.push_back(command.name);
    for (const OptionSpec& spec : command.options) {
      if (names.emplace_back("--" + spec.name) != typed) continue;
      throw InputError("{} is an option of {}, and must follow that command", typed,
                       fmt::join(commands_with(spec.name, commands), " or "));
    }
  }
  const std::string hint = suggestion(typed, names);
  throw InputError("unknown {} '{}'{}", typed.starts_with('-') ? "option" : "command", typed,
                   hint.empty() ? "; see halogrid --help" : hint);
}

}  // namespace

Parsed parse_command_line(std::span<const char* const> arguments) {
  for (const std::string_view argument : arguments) {
    // CLI11 would take the next argument as the value of the one, and "=FILE" as that of the other.
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
      throw InputError("{} needs a value", argument);
    if (argument.starts_with("-o="))
      throw InputError("{}: write -o FILE or --output=FILE", argument);
  }

  CLI::App parser(description, "halogrid");
  // Commands inherit these. Values are checked later, in the same way as a config's.
  parser.fallthrough()->allow_extras()->option_defaults()->take_all();
  parser.get_formatter()->column_width(30);
  parser.get_formatter()->label("SUBCOMMAND", "COMMAND");
  parser.set_version_flag("--version", fmt::format("halogrid {} ({})", version, commit));
  parser.footer(examples);
  declare(parser, job_options());

  Request request;
  for (const Command& command : all_commands()) {
    CLI::App* sub = declare(parser, command);
    // An immediate callback lets a command repeat: its options are cleared for each use.
    sub->immediate_callback()->callback([&request, &command, sub] {
      request.steps.push_back({&command, collect(*sub, command.options)});
    });
  }
  CLI::App* report = declare(parser, report_command());
  std::vector<std::string> files;
  report->add_option("FILE", files, "Results of halogrid")->type_name("");

  try {
    parser.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    return Reply{parser.help()};
  } catch (const CLI::CallForVersion& call) {
    return Reply{fmt::format("{}\n", call.what())};
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", error.what());
  }
  if (const std::vector<std::string> rest = parser.remaining(true); !rest.empty()) {
    refuse_argument(rest.front());
  }
  request.options = collect(parser, job_options());
  if (!report->parsed()) return request;
  if (!request.steps.empty()) {
    throw InputError("report cannot go with {}; run it afterwards, on the result file",
                     request.steps.front().command->name);
  }
  request.options.override_with(collect(*report, report_command().options), {});
  return ReportRequest{request.options, {files.begin(), files.end()}};
}

std::string quote_command_line(std::span<const char* const> arguments) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::vector<std::string> words;
  for (const std::string word : arguments) {
    const bool plain = !word.empty() && std::ranges::all_of(word, is_plain);
    words.push_back(plain ? word : "'" + CLI::detail::find_and_replace(word, "'", "'\\''") + "'");
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace halogrid::app
