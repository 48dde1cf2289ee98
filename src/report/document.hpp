#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/markup.hpp"

// What a report says, whether a terminal or a browser shows it.

namespace halogrid::report {

struct Fact {
  std::string name;
  std::string value;
};

struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// An entry of a legend. The style is a class of the page.
struct Key {
  std::string style;
  std::string meaning;
};

struct Figure {
  std::string caption;
  Markup drawing;
  std::vector<Key> keys = {};
  bool is_wide = false;
};

enum class Mood : std::uint8_t { good, pending, bad };

struct Section {
  std::string title;
  /// A workload is part of its file.
  bool is_part = false;
  std::string status = {};
  Mood mood = Mood::good;
  std::vector<Fact> facts = {};
  std::vector<Table> tables = {};
  /// These two are for the page alone, which folds the details away.
  std::vector<Figure> figures = {};
  std::vector<Table> details = {};
};

struct Document {
  std::string title;
  std::vector<Section> sections;
};

std::string to_text(const Document& document);

/// One page that loads nothing and has no script.
std::string to_html(const Document& document);

/// How each such page starts.
std::string page_start();

}  // namespace halogrid::report
