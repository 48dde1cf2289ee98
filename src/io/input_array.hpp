#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/plain_storage.hpp"

namespace halogrid {

/// Whether the blocks that are read overlap, because each takes in the cells around it.
enum class Reach : std::uint8_t { block, neighbours };

/// A user's dataset of real numbers or booleans. Whatever is wrong with it becomes an InputError.
class InputArray {
 public:
  /// `label` names the file and the dataset in messages. `nesting` counts the virtual datasets
  /// through which this one was reached.
  InputArray(const hdf5::Handle& file, const std::string& name, std::string label, Reach reach,
             int nesting = 0);

  [[nodiscard]] const std::string& label() const { return label_; }
  /// Empty for a scalar.
  [[nodiscard]] const std::vector<Index>& extents() const { return extents_; }
  /// The value of a scalar, or of an array with one element.
  [[nodiscard]] std::optional<double> only_value() const;
  /// Every file that the values come from.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// See `System::panel_columns`.
  [[nodiscard]] Index panel_columns() const { return panel_columns_; }
  /// Whether whole rows, and parts of one row, are read without HDF5, so that any thread may.
  [[nodiscard]] bool reads_directly() const { return plain_ && !holds_words(); }

  void read(const Block& block, std::span<double> values) const;

  /// Whether it holds integers of 64 bits.
  [[nodiscard]] bool holds_words() const { return word_type_.has_value(); }
  [[nodiscard]] bool reads_words_directly() const { return plain_ && holds_words(); }
  /// The bits of whole rows of those, with or without a sign.
  void read_words(Range rows, std::span<std::byte> words) const;

 private:
  void open(const hdf5::Handle& file, const std::string& name, std::size_t cache_bytes);
  void check_filters(const hdf5::Handle& creation) const;
  void find_virtual_sources(const hdf5::Handle& creation, int nesting);
  void find_raw_files(const hdf5::Handle& creation);
  void read_selection(hid_t type, hid_t memory_space, hid_t file_space, void* values) const;

  std::string label_;
  hdf5::Handle dataset_;
  std::vector<Index> extents_;
  std::vector<std::filesystem::path> files_;
  Index panel_columns_ = GridShape::max_nx;
  /// Stored as the machine's own f32.
  bool single_ = false;
  std::optional<hid_t> word_type_;
  std::optional<PlainStorage> plain_;
};

/// Opens an HDF5 file for reading by this rank alone.
hdf5::Handle open_input_file(const std::filesystem::path& path);

}  // namespace halogrid
