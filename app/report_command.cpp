#include "report_command.hpp"

#include <iostream>

#include <unistd.h>

#include "io/claim_file.hpp"
#include "io/derived_file.hpp"
#include "io/output_name.hpp"
#include "report/report.hpp"
#include "runtime/system_call.hpp"

namespace halogrid::app {
namespace {

namespace fs = std::filesystem;

/// Returns it with links followed.
fs::path check_page(const fs::path& given, const ReportRequest& request) {
  const fs::path page = follow_output(given);
  std::error_code absent;
  for (const fs::path& file : request.files) {
    if (fs::equivalent(file, page, absent))
      throw InputError("the page {} is also the result {}", given.string(), file.string());
  }
  check_output(given, page,
               request.options.flag("overwrite") || !is_foreign(page, report::page_start()));
  if (access(page.parent_path().c_str(), W_OK | X_OK) != 0) refuse_output(given, errno_text());
  return page;
}

}  // namespace

const Command& report_command() {
  static const Command command{
      .name = "report",
      .description = "Describe and compare result files; needs no GPU and no launcher",
      .examples =
          "  halogrid report run.h5 --html run.html\n"
          "  halogrid report scaling-*.h5\n",
      .options = {{"html", "FILE", "Also write one page, with pictures and charts"}}};
  return command;
}

void run_report(const ReportRequest& request) {
  const Options& options = request.options;
  // Those that describe the machine are let be, so that a site's wrapper may always add them.
  options.refuse("output", "report writes a page with --html FILE");
  for (const char* name : {"config", "resume", "precision", "summary-only", "time-limit"})
    options.refuse(name, "this is for runs, and has no effect on report");
  if (!options.has("html")) options.refuse("overwrite", "this has no effect without --html");
  if (request.files.empty())
    throw InputError("report needs a result file, as in 'halogrid report run.h5'");

  const std::optional<std::string> html = options.path("html");
  const fs::path page = html ? check_page(*html, request) : fs::path();
  const report::Document document = report::compose(request.files, html.has_value());
  std::string text;
  if (options.flag("json")) {
    std::vector<JobRecord> records;
    records.reserve(request.files.size());
    for (const fs::path& file : request.files) records.push_back(SavedResult(file).summary());
    text = to_json(records) + '\n';
  } else {
    text = report::to_text(document) + (html ? fmt::format("\npage: {}\n", printable(*html)) : "");
  }
  if (html)
    replace_with_text(page, ScratchPath(draft_path(new_claim_path(page), 0)), to_html(document));
  std::cout << text;
}

}  // namespace halogrid::app
