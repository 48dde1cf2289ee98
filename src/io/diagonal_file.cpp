#include "io/diagonal_file.hpp"

namespace halogrid {
namespace {

class StoredSystem final : public FromInput<System> {
 public:
  StoredSystem(InputLayout layout, PerTerm<InputValues> terms)
      : FromInput(std::move(layout)), terms_(std::move(terms)) {}

  void read(Term term, const Block& block, std::span<double> values) const override {
    terms_[term].read(block, values);
  }

 private:
  PerTerm<InputValues> terms_;
};

}  // namespace

std::unique_ptr<System> open_diagonal_file(InputFile file, const GridRequest& grid, int threads) {
  PerTerm<InputValues> terms;
  for (const Term term : all_terms)
    terms[term] = file.open_cells(term_names[term]).value_or(InputValues{});
  for (const Term term : all_terms) {
    file.refuse_stand_ins(term_names[term]);
    if (term == Term::start || file.has(term_names[term])) continue;
    file.refuse_stand_ins("conductivity");
    throw InputError(
        "{} has no dataset '{}'; it needs center, west, east, south, north and rhs, or for a "
        "material, conductivity",
        file.name(), term_names[term]);
  }
  file.settle_shape(grid);
  InputLayout layout = file.layout();
  if (file.reads_directly()) layout.piece_readers = threads;
  return std::make_unique<StoredSystem>(std::move(layout), std::move(terms));
}

}  // namespace halogrid
