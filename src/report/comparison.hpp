#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/run.hpp"
#include "report/scaling.hpp"

namespace halogrid::report {

/// Sets the runs of each command side by side. It keeps a few figures of each, and no file.
class Comparison {
 public:
  void add(const Run& run);

  /// One for each command that ran more than once.
  [[nodiscard]] std::vector<Section> sections() const;

  struct Entry {
    std::string command;
    std::string name;
    std::string status;
    std::string models;
    std::string kind;
    std::string size;
    /// Those that may bear on the rate, and are not in `kind`.
    std::set<std::string> options;
    bool shares_gpus = false;
    bool resumed = false;
    double seconds = 0;
    double joules = 0;
    std::string unit;
    Timing timing;
  };

 private:
  std::vector<Entry> entries_;
};

}  // namespace halogrid::report
