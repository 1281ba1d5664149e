#pragma once

#include <string_view>

#include "absl/status/statusor.h"

namespace rowloom {

// How text becomes terms. Packages store these numbers.
enum class Analyzer {
  // Any language. Folds case, accents and full-width forms, and does not stem. Chinese, Japanese
  // and Korean are indexed by character.
  kStandard = 0,
  // kStandard, then Snowball's English stems.
  kEnglish = 1,
};

// "standard" or "english". InvalidArgument, with a hint, for any other name.
absl::StatusOr<Analyzer> ParseAnalyzer(std::string_view name);

}  // namespace rowloom
