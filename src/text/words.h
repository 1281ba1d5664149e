#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "text/tokenizer.h"

namespace rowloom::text {

// Groups the tokens of one Split into what a person would call words: joined words stay together,
// and ICU's dictionaries divide each run of single characters. Only queries need it. Thread-safe.
absl::StatusOr<std::vector<std::span<const Token>>> GroupIntoWords(std::span<const Token> tokens);

}  // namespace rowloom::text
