// A query, parsed and analyzed. docs/search.md describes the language.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rowloom/analyzer.h"
#include "rowloom/search.h"

namespace rowloom::search {

inline constexpr size_t kMaxQueryBytes = 64 << 10;
inline constexpr size_t kMaxQueryTokens = 1024;
inline constexpr size_t kMaxPrefixes = 32;  // Each may read a good part of the index.
inline constexpr uint32_t kMaxSlop = 100;
inline constexpr double kMinBoost = 0.001;
inline constexpr double kMaxBoost = 1000;

struct Term {
  std::string text;
  bool single = false;  // As text::Token.
  bool joined = false;  // A single character that must touch the one before it.
  // If not empty, the terms that start with this also match, all as if they were one.
  std::string prefix;

  friend bool operator==(const Term&, const Term&) = default;
};

enum class Occur { kOptional, kRequired, kExcluded };

// A phrase, most often of one term.
struct Clause {
  Occur occur = Occur::kOptional;
  std::optional<size_t> field;  // Among the text fields. If empty, any of them.
  std::vector<Term> terms;
  uint32_t slop = 0;
  double boost = 1;
};

// A document matches if it has every required clause and no excluded one and, when nothing is
// required but something is optional, an optional one. So with no clauses, every document does.
using Query = std::vector<Clause>;

// Reads the request's query, `match` and `plain`. Nullopt if there is nothing to look for: the
// query has no word, and is not a blank one beside a filter.
absl::StatusOr<std::optional<Query>> ParseQuery(const SearchRequest& request,
                                                std::span<const std::string> text_fields,
                                                Analyzer analyzer);

}  // namespace rowloom::search
