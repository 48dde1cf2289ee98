#include <algorithm>

#include "report/document.hpp"

namespace halogrid::report {
namespace {

using Row = std::vector<std::string>;

std::size_t letters_in(const std::string& text) {
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_letter));
}

std::string aligned(std::vector<Row> rows, const std::string& indent) {
  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      row[c] = printable(row[c]);
      widths[c] = std::max(widths[c], letters_in(row[c]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    text += indent;
    for (std::size_t c = 0; c < row.size(); ++c)
      text += row[c] + std::string(widths[c] - letters_in(row[c]) + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string to_text(const Document& document) {
  std::string text;
  for (const Section& section : document.sections) {
    const std::string indent(section.is_part ? 4 : 2, ' ');
    text += fmt::format("{}{}{}{}\n", text.empty() ? "" : "\n", indent.substr(2),
                        printable(section.title),
                        section.status.empty() ? "" : ": " + printable(section.status));
    std::vector<Row> facts;
    facts.reserve(section.facts.size());
    for (const Fact& fact : section.facts) facts.push_back({fact.name, fact.value});
    text += aligned(facts, indent);
    for (Table table : section.tables) {
      if (!table.title.empty()) text += fmt::format("\n{}{}\n", indent, printable(table.title));
      table.rows.insert(table.rows.begin(), table.columns);
      text += aligned(table.rows, indent);
    }
  }
  return text;
}

}  // namespace halogrid::report
