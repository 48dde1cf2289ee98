#include "report/tables.hpp"

#include <cmath>

#include <fmt/format.h>

#include "runtime/column_of.hpp"
#include "runtime/lines_of.hpp"

namespace halogrid::report {
namespace {

std::string cell_of(double value) { return std::isnan(value) ? "" : fmt::format("{:.5g}", value); }
std::string cell_of(const auto& value) { return fmt::to_string(value); }

void add_column(Table& table, const Series& series) {
  const bool has_units = series.units != "none" && series.units != "1";
  table.columns.push_back(series.name + (has_units ? " (" + series.units + ")" : ""));
  std::visit(
      [&](const auto& values) {
        for (std::size_t r = 0; r < table.rows.size(); ++r)
          table.rows[r].push_back(r < values.size() ? cell_of(values[r]) : "");
      },
      series.values);
}

}  // namespace

std::vector<Table> job_details(const SavedResult& result) {
  Table ranks{"Ranks", column_of(rank_columns({}, 0), &Attribute::name), {}};
  for (const RankInfo& rank : result.ranks("ranks")) {
    ranks.rows.push_back(
        column_of(rank_columns(rank, std::ssize(ranks.rows)), [](const Attribute& column) {
          return std::visit([](const auto& value) { return cell_of(value); }, column.value);
        }));
  }
  Table config{"Configuration", {"TOML"}, {}};
  for (const std::string& line : lines_of(result.config())) config.rows.push_back({line});
  return {ranks, config};
}

std::vector<Table> run_details(const Run& run) {
  Table attributes{"Attributes", {"name", "value"}, {}};
  for (const Attribute& attribute : run.record().attributes) {
    if (attribute.name != "config" && attribute.name != "findings")
      attributes.rows.push_back({attribute.name, run.text(attribute.name)});
  }
  Table ranks{"Figures for each rank", {"rank", "host"}, {}};
  for (const RankInfo& rank : run.ranks())
    ranks.rows.push_back({fmt::to_string(ranks.rows.size()), rank.host});
  for (const Group& group : run.result().records(run.group())) {
    for (const Series& series : group.record.per_rank) add_column(ranks, series);
  }
  return {attributes, ranks};
}

}  // namespace halogrid::report
