#include "command.hpp"
#include "grid_options.hpp"
#include "progress.hpp"
#include "runtime/quantities.hpp"
#include "workloads/stencil.hpp"

namespace halogrid::app {
namespace {

class StencilWorkload final : public Workload {
 public:
  explicit StencilWorkload(const Options& options)
      : size_(options), steps_(options.count("steps", 0, most_sweeps).value_or(1000)) {}

  Preparation prepare(const Context& context) override {
    GridShape shape;
    agree(context.executor.world, [&] { shape = size_.or_default(context.executor.device); });
    plan_ = std::make_unique<StencilPlan>(context.executor, shape, steps_);
    return {.options = {{"nx", shape.nx}, {"ny", shape.ny}, {"steps", steps_}},
            .saved_bytes = context.summary_only ? 0 : shape.cells() * size_of<StencilRule::Value>,
            .inputs = {}};
  }

  Report run(const Context& context, ResultFile& file, const std::string& group) override {
    const GridShape& shape = plan_->grid.shape;
    Stencil stencil(context.executor, *plan_);
    const double seconds = context.telemetry.during([&] {
      return stencil.run(
          observe_rounds(context.executor.world, group,
                         {steps_, "steps", gcells_per_second(shape, 1, 1), "GCell/s"}));
    });
    if (!context.summary_only)
      file.write_field({group + "/grid", "1"}, plan_->grid, stencil.grid());

    const double rate = gcells_per_second(shape, steps_, seconds);
    Report report;
    report.work = own_gcells(plan_->grid, steps_);
    report.record.attributes = {{"status", "ok"}, {"seconds", seconds}, {"gcells_per_second", rate},
                                {"nx", shape.nx}, {"ny", shape.ny},     {"steps", steps_}};
    report.summary = fmt::format("{}: nx {}, ny {}\n  {} steps in {}: {:.1f} GCell/s\n", group,
                                 shape.nx, shape.ny, steps_, format_duration(seconds), rate);
    return report;
  }

 private:
  GridOptions size_;
  Index steps_;
  std::unique_ptr<StencilPlan> plan_;
};

}  // namespace

Command stencil_command() {
  std::vector<OptionSpec> options = GridOptions::specs();
  options.push_back(
      {"steps", "N", "Each adds 1 and the four neighbours to every inner cell (1000)"});
  return {.name = "stencil",
          .description = "Run an exact five-point stencil on 32-bit integers",
          .examples = "  mpirun -np 4 halogrid stencil --nx 16384 --steps 1000\n",
          .options = options,
          .make = [](const Options& given) -> std::unique_ptr<Workload> {
            return std::make_unique<StencilWorkload>(given);
          }};
}

}  // namespace halogrid::app
