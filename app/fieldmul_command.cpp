#include "config.hpp"
#include "element_check.hpp"
#include "grid/capacity.hpp"
#include "load_report.hpp"
#include "runtime/quantities.hpp"
#include "workloads/fieldmul.hpp"

namespace halogrid::app {
namespace {

constexpr Index most_elements = Index{1} << 36;
constexpr Index most_repetitions = 1'000'000'000'000;

/// The two vectors of a user's file.
struct Factors {
  Factors(const InputFile& file, int threads) : a(file, "a", threads), b(file, "b", threads) {
    if (a.size() != b.size())
      throw InputError("{} has {} elements, but 'b' has {}", a.label(), a.size(), b.size());
    if (a.size() > most_elements)
      throw InputError("{} has {} elements; the limit is {}", a.label(), a.size(), most_elements);
  }

  ElementArray a;
  ElementArray b;
};

template <class Prime>
class FieldmulWorkload final : public Workload {
 public:
  explicit FieldmulWorkload(const Options& options)
      : input_(options.path("input")),
        count_(options.count("count", 1, most_elements)),
        repetitions_(options.count("repetitions", 1, most_repetitions)),
        seed_(options.get("seed", parse_count).value_or(1)),
        save_vectors_(options.flag("save-vectors")),
        length_{.duration = options.get("duration", parse_duration)} {}

  Preparation prepare(const Context& context) override {
    if (save_vectors_) context.allow_bulk("--save-vectors");
    const Executor& executor = context.executor;
    Preparation preparation = input_ ? open_input(executor, *input_) : choose_count(executor);
    own_ = Range{0, total_}.part(executor.world.rank(), executor.world.size());
    require_memory(executor, Fieldmul<Prime>::bytes(own_.size()),
                   fmt::format("fieldmul on {} elements", total_));

    const Index usual_repetitions = executor.device.info().is_gpu ? 1000 : 20;
    length_.repetitions = repetitions_.value_or(input_ ? 1 : usual_repetitions);
    preparation.options.push_back({"field", Prime::name});
    preparation.options.push_back(length_.duration
                                      ? duration_attribute("duration", *length_.duration)
                                      : Attribute{"repetitions", length_.repetitions});
    const Index saved_vectors = (saves_product(context) ? 1 : 0) + (save_vectors_ ? 2 : 0);
    preparation.saved_bytes = saved_vectors * total_ * size_of<Uint256>;
    return preparation;
  }

  void check_values(const Context& context) override {
    if (!factors_) return;
    for (const ElementArray* array : {&factors_->a, &factors_->b})
      check_elements(context.executor.world, *array, own_, Prime::value, Prime::name);
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    const Executor& executor = context.executor;
    Fieldmul<Prime> fieldmul(executor.device, executor.watchdog, own_);
    if (factors_) {
      fieldmul.fill(factors_->a.source(), factors_->b.source());
    } else {
      fieldmul.fill(static_cast<std::uint64_t>(seed_));
    }
    const Rate rate{"gmuls_per_second", "Gmul", static_cast<double>(own_.size()) / 1e9};
    executor.world.barrier();
    context.telemetry.during([&] {
      fieldmul.run(length_, observe_load(executor.world, group,
                                         {length_.repetitions, "repetitions",
                                          rate.work_per_repetition, "Gmul/s", length_.duration},
                                         pacer));
    });
    const LoadReport load(context, rate, fieldmul.verify());

    const auto save = [&](const char* name, const Uint256* vector) {
      file.write_elements(fmt::format("{}/{}", group, name), total_,
                          [&](const ElementSink& sink) { fieldmul.save(vector, sink); });
    };
    if (saves_product(context)) save("product", fieldmul.vectors().product);
    if (save_vectors_) {
      save("a", fieldmul.vectors().a);
      save("b", fieldmul.vectors().b);
    }
    return make_report(load, group,
                       executor.world.any(!own_.empty() && fieldmul.fits_into_cache()));
  }

 private:
  [[nodiscard]] bool saves_product(const Context& context) const {
    return save_vectors_ || (input_ && !context.summary_only);
  }

  Preparation open_input(const Executor& executor, const std::string& path) {
    agree(executor.world, [&] {
      factors_ = std::make_unique<Factors>(InputFile(path), executor.device.info().host_threads);
    });
    total_ = factors_->a.size();
    Preparation preparation{.options = {{"input", std::filesystem::absolute(path).string()}},
                            .inputs = {path}};
    for (const ElementArray* array : {&factors_->a, &factors_->b})
      std::ranges::copy(array->files(), std::back_inserter(preparation.inputs));
    return preparation;
  }

  Preparation choose_count(const Executor& executor) {
    const Index usual = Index{1} << (executor.device.info().is_gpu ? 26 : 18);
    const Index count =
        count_ ? *count_ : default_count(executor, usual, Fieldmul<Prime>::element_bytes);
    total_ = count * executor.world.size();
    return {.options = {{"count", count}, {"seed", seed_}, {"save-vectors", save_vectors_}},
            .inputs = {}};
  }

  [[nodiscard]] Report make_report(const LoadReport& load, const std::string& group,
                                   bool cached) const {
    Report report = load.report(fmt::format("{}: {}, {} elements in all, {} repetitions", group,
                                            Prime::name, total_, load.least_repetitions()),
                                "every product verified",
                                [cached](const DeviceInfo& /*device*/, double /*rate*/) {
                                  return cached ? " (cached)" : "";
                                });
    report.record.attributes.insert(report.record.attributes.end(),
                                    {{"field", Prime::name}, {"elements", total_}});
    load.add_repetitions(report.record, cached);
    return report;
  }

  std::optional<std::string> input_;
  std::optional<Index> count_;
  std::optional<Index> repetitions_;
  Index seed_;
  bool save_vectors_;
  LoadLength length_;
  std::unique_ptr<Factors> factors_;
  Index total_ = 0;
  Range own_;
};

std::unique_ptr<Workload> make_fieldmul(const Options& options) {
  if (options.choice("field", {Bn254::name, Bls12381::name}) == Bls12381::name)
    return std::make_unique<FieldmulWorkload<Bls12381>>(options);
  return std::make_unique<FieldmulWorkload<Bn254>>(options);
}

}  // namespace

Command fieldmul_command() {
  return {
      .name = "fieldmul",
      .description = "Multiply two vectors over a 256-bit prime field, and verify every product",
      .examples =
          "  mpirun -np 8 halogrid fieldmul --count 2^15 --duration 1m\n"
          "  halogrid fieldmul --field bls12-381 --input pairs.h5 -o products.h5\n",
      .options = {{"field", "bn254|bls12-381",
                   "The first's base or the second's scalar field (bn254)"},
                  {"count", "N", "Seeded random elements per rank (2^26 on a GPU, 2^18 on a CPU)"},
                  {"input",
                   "FILE",
                   "HDF5 with a and b, each (n, 4) uint64",
                   {"count", "seed", "save-vectors"}},
                  {"repetitions", "N", "Passes (1000 on a GPU, 20 on a CPU, 1 with --input)"},
                  duration_option({"repetitions"}),
                  {"seed", "N", "For a and b (1)"},
                  {"save-vectors", "", "Save the seeded a and b, and their product"}},
      .make = make_fieldmul};
}

}  // namespace halogrid::app
