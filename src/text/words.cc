#include "text/words.h"

#include <unicode/brkiter.h>
#include <unicode/locid.h>
#include <unicode/utext.h>

#include <memory>

#include "base/status.h"

namespace rowloom::text {
namespace {

// Making an iterator parses rules, and cloning one does not.
std::unique_ptr<icu::BreakIterator> NewWordIterator() {
  static const std::unique_ptr<const icu::BreakIterator> prototype = [] {
    UErrorCode error = U_ZERO_ERROR;
    return std::unique_ptr<const icu::BreakIterator>(
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), error));
  }();
  return std::unique_ptr<icu::BreakIterator>(prototype ? prototype->clone() : nullptr);
}

absl::Status DivideRun(std::span<const Token> run, std::vector<std::span<const Token>>& words) {
  const std::unique_ptr<icu::BreakIterator> breaks = NewWordIterator();
  if (breaks == nullptr) return Internal("ICU's data has no rules for finding words");
  // The characters of a run are next to each other in the folded text.
  const char* const start = run.front().text.data();
  const auto end_of = [start](const Token& token) {
    return token.text.data() + token.text.size() - start;
  };
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, start, end_of(run.back()), &error));
  breaks->setText(text.getAlias(), error);
  if (U_FAILURE(error)) return Internal("ICU cannot find words: ", u_errorName(error));

  while (!run.empty()) {
    const int32_t end = breaks->next();
    size_t size = 1;
    while (size < run.size() && end_of(run[size]) <= end) ++size;
    words.push_back(run.first(size));
    run = run.subspan(size);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::span<const Token>>> GroupIntoWords(std::span<const Token> tokens) {
  std::vector<std::span<const Token>> words;
  while (!tokens.empty()) {
    size_t size = 1;
    while (size < tokens.size() && tokens[size].joined) ++size;
    if (size > 1 && tokens.front().single) {
      RETURN_IF_ERROR(DivideRun(tokens.first(size), words));
    } else {
      words.push_back(tokens.first(size));
    }
    tokens = tokens.subspan(size);
  }
  return words;
}

}  // namespace rowloom::text
