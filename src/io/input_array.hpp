#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/packing.hpp"
#include "io/plain_storage.hpp"

namespace halogrid {

/// What is read at once: a block of cells, one with the cells around it, some faces of a side, or
/// whole rows of words.
enum class Reach : std::uint8_t { block, neighbours, faces, rows_of_words };

/// A user's dataset of real numbers or booleans. Whatever is wrong with it becomes an InputError.
class InputArray {
 public:
  /// `label` names the file and the dataset in messages. `nesting` counts the virtual datasets
  /// through which this one was reached.
  InputArray(const hdf5::Handle& file, const std::string& name, std::string label, Reach reach,
             int nesting = 0);

  [[nodiscard]] const std::string& label() const { return label_; }
  /// Without surplus axes of length 1. Empty for a scalar.
  [[nodiscard]] const std::vector<Index>& extents() const { return extents_; }
  /// The value of a scalar, or of an array with one element.
  [[nodiscard]] std::optional<double> only_value() const;
  /// Every file that the values come from.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// See `System::panel_columns`.
  [[nodiscard]] Index panel_columns() const { return panel_columns_; }
  /// Whether whole rows, and parts of one row, are read without HDF5, so that any thread may.
  [[nodiscard]] bool reads_directly() const { return plain_.has_value(); }

  void read(const Block& block, std::span<double> values) const;

  /// In place of `read`, for `Reach::rows_of_words`: the bits of 64-bit integers of any sign.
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
  hdf5::Axes axes_;
  Packing packing_;
  std::vector<std::filesystem::path> files_;
  Index panel_columns_ = GridShape::max_nx;
  /// The machine's own type in which it is read.
  hid_t memory_type_ = H5I_INVALID_HID;
  std::optional<PlainStorage> plain_;
};

/// Opens an HDF5 file for reading by this rank alone.
hdf5::Handle open_input_file(const std::filesystem::path& path);

}  // namespace halogrid
