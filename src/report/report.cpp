#include "report/report.hpp"

#include "report/comparison.hpp"
#include "report/facts.hpp"
#include "report/figures.hpp"
#include "report/tables.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::report {
namespace {

Mood mood_of(const std::string& status) {
  if (status == "ok") return Mood::good;
  return status == "stopped" || status == "checkpoint" ? Mood::pending : Mood::bad;
}

Section describe_run(const Run& run, bool for_page) {
  Section section{.title = run.group(),
                  .is_part = true,
                  .status = run.text("status"),
                  .mood = mood_of(run.text("status")),
                  .facts = run_facts(run)};
  if (!for_page) return section;
  for (const auto add : {add_field, add_convergence, add_rank_bars, add_traces})
    add(run, section.figures);
  section.details = run_details(run);
  return section;
}

std::vector<Section> describe_job(const SavedResult& result, bool for_page,
                                  Comparison& comparison) {
  std::vector<Section> sections{{.title = result.path(), .facts = job_facts(result)}};
  for (const std::string& group : planned_groups(result)) {
    if (result.groups().contains(group)) {
      const Run run(result, group);
      sections.push_back(describe_run(run, for_page));
      comparison.add(run);
    } else if (!result.is_complete()) {
      sections.push_back(
          {.title = group, .is_part = true, .status = "not begun", .mood = Mood::pending});
    }
  }
  Section& job = sections.front();
  job.status = result.is_complete() ? "complete" : "not complete";
  job.mood = result.is_complete() ? Mood::good : Mood::pending;
  if (const Index bad = std::ranges::count(sections, Mood::bad, &Section::mood); bad > 0) {
    job.status += ", with " + counted(bad, "bad verdict");
    job.mood = Mood::bad;
  }
  if (for_page) job.details = job_details(result);
  return sections;
}

}  // namespace

Document compose(std::span<const std::filesystem::path> paths, bool for_page) {
  Comparison comparison;
  std::vector<Section> jobs;
  for (const std::filesystem::path& path : paths)
    std::ranges::move(describe_job(SavedResult(path), for_page, comparison),
                      std::back_inserter(jobs));
  if (paths.size() == 1)
    return {"halogrid report on " + paths.front().filename().string(), std::move(jobs)};

  Document document{"halogrid report on " + counted(std::ssize(paths), "result"),
                    comparison.sections()};
  std::ranges::move(jobs, std::back_inserter(document.sections));
  return document;
}

}  // namespace halogrid::report
