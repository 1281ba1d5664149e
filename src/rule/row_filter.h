#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "record/field_reader.h"
#include "rowloom/record.h"

namespace rowloom::rule {

struct Rule;

// Evaluates a rule on one row at a time. For one thread; copy it for another.
class RowFilter {
 public:
  // Fails as ParseFilter does. The fields' RecordType must outlive the filter.
  static absl::StatusOr<RowFilter> Compile(std::string_view rule,
                                           std::span<const Field* const> fields);

  // Whether the rule is true of a document. DataLoss if its bytes are malformed.
  absl::StatusOr<bool> Matches(std::string_view wire);

 private:
  explicit RowFilter(std::shared_ptr<const Rule> rule);

  std::shared_ptr<const Rule> rule_;
  record::FieldReader reader_;
};

}  // namespace rowloom::rule
