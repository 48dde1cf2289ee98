#include "command.hpp"
#include "grid/fingerprint.hpp"
#include "grid_options.hpp"
#include "pacer.hpp"
#include "progress.hpp"
#include "runtime/quantities.hpp"
#include "solver_common.hpp"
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
    const Index bytes = shape.cells() * size_of<StencilRule::Value>;
    return {.options = {{"nx", shape.nx}, {"ny", shape.ny}, {"steps", steps_}},
            .saved_bytes = context.summary_only ? 0 : bytes,
            .inputs = {},
            .state_bytes = bytes,
            .problem_hash = fingerprint(shape)};
  }

  void resume(const SavedResult& earlier, const std::string& group) override {
    start_ = {saved_field(earlier, group + "/grid", plan_->grid.shape),
              earlier.attribute<Index>(group, "steps")};
    seconds_ = earlier.attribute<double>(group, "seconds");
    if (steps_ >= start_.steps) return;
    throw InputError("{} in {} has made {} steps already; --steps is the total", group,
                     earlier.path().string(), start_.steps);
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    const Index earlier_steps = start_.steps;
    IntegerStencil stencil(context.executor, *plan_, std::exchange(start_, {}));
    const auto save = [&](ResultFile& to) {
      if (!context.summary_only || stencil.steps_done() < steps_)
        to.write_field({group + "/grid", "1"}, plan_->grid, stencil.grid());
      return make_report(group, stencil.steps_done());
    };
    context.telemetry.during([&] {
      const auto show = observe_rounds(
          context.executor.world, group,
          {steps_ - earlier_steps, "steps", gcells_per_second(plan_->grid.shape, 1, 1), "GCell/s"});
      for (;;) {
        seconds_ += stencil.run([&](Index done) {
          show(done - earlier_steps);
          return pacer.next();
        });
        if (stencil.steps_done() == steps_ || pacer.is_stopping()) return;
        pacer.checkpoint(save);
      }
    });
    Report report = save(file);
    report.work = own_gcells(plan_->grid, stencil.steps_done() - earlier_steps);
    return report;
  }

 private:
  [[nodiscard]] Report make_report(const std::string& group, Index steps) const {
    const GridShape& shape = plan_->grid.shape;
    const double rate = gcells_per_second(shape, steps, seconds_);
    Report report;
    report.finished = steps == steps_;
    report.record.attributes = {{"status", report.finished ? "ok" : "stopped"},
                                {"seconds", seconds_},
                                {"gcells_per_second", rate},
                                {"nx", shape.nx},
                                {"ny", shape.ny},
                                {"steps", steps}};
    report.summary = fmt::format("{}: nx {}, ny {}\n  {} steps in {}: {:.1f} GCell/s{}\n", group,
                                 shape.nx, shape.ny, steps, format_duration(seconds_), rate,
                                 report.finished ? "" : ", stopped early");
    return report;
  }

  GridOptions size_;
  Index steps_;
  std::unique_ptr<StencilPlan> plan_;
  StencilStart start_;
  double seconds_ = 0;
};

}  // namespace

Command stencil_command() {
  std::vector<OptionSpec> options = GridOptions::specs();
  options.push_back(
      {"steps", "N", "Each adds 1 and the four neighbours to every inner cell (1000)"});
  options.push_back(checkpoint_option());
  return {.name = "stencil",
          .description = "Run an exact five-point stencil on 32-bit integers",
          .examples = "  mpirun -np 4 halogrid stencil --nx 16384 --steps 1000\n",
          .options = options,
          .make = make_workload<StencilWorkload>};
}

}  // namespace halogrid::app
