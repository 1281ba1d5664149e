// Writing a few rows that are given as JSON. rowloom/import.h loads whole files.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/input.h"
#include "rowloom/table.h"

namespace rowloom {

struct PutOptions {
  // A batch is held in memory, so more input than this is refused.
  static constexpr size_t kMostRows = 100'000;
  static constexpr size_t kMostBytes = size_t{64} << 20;

  // If empty, whole rows, through the table's default columns.
  std::string column;
  // Changes only the fields that a row names, where a null clears one. Otherwise replaces cells.
  bool patch = false;

  // The conditions of rowloom/rows.h, for each row. The two that compare a cell take one row, and a
  // `column` unless the table has only one.
  bool if_absent = false;
  std::optional<uint64_t> if_version;
  std::optional<std::string> if_equal;  // The cell as JSON, with its id.
  std::optional<uint64_t> source_version;
  bool silent = false;
};

struct PutReport {
  uint64_t rows = 0;
  Position position;
};

// Writes the inputs' JSON Lines in order, as one commit. Never changes the table's type.
//
// On any error nothing changes. Bad input is InvalidArgument, with its line and field, and a
// condition that fails is Aborted.
absl::StatusOr<PutReport> PutJson(const DynamicTable& table, std::vector<Input> inputs,
                                  const PutOptions& options = {});

}  // namespace rowloom
