#include "cli/arguments.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace rowloom::cli {

absl::Status BadWord(std::string_view word, const std::string& wanted) {
  return absl::InvalidArgumentError(absl::StrCat("'", std::string(word), "' is not ", wanted));
}

Target Into(std::string& text) {
  return {[&text](const std::string& word) {
    text = word;
    return absl::OkStatus();
  }};
}

Target IntoName(std::string& name) {
  return {[&name](const std::string& word) {
    return word.empty() ? BadWord(word, "a name") : Into(name).set(word);
  }};
}

Target Into(std::vector<std::string>& words) {
  const auto add = [&words](const std::string& word) {
    words.push_back(word);
    return absl::OkStatus();
  };
  return {.set = add, .is_list = true};
}

Target Into(std::vector<RowId>& ids) {
  const auto add = [&ids](const std::string& word) { return Into(ids.emplace_back()).set(word); };
  return {.set = add, .is_list = true};
}

Target Into(absl::Time& time) {
  return {[&time](const std::string& word) {
    for (const char* format : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d %H:%M:%E*S%Ez",
                               "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d"}) {
      if (absl::ParseTime(format, word, &time, nullptr)) return absl::OkStatus();
    }
    return BadWord(word, "a time such as 2024-01-31T08:00:00+08:00, or a date");
  }};
}

Target IntoBytes(size_t& bytes) {
  return {[&bytes](const std::string& word) {
    constexpr size_t kLeast = size_t{16} << 20;
    constexpr size_t kMostUnits = size_t{1} << 20;
    const std::string text = absl::AsciiStrToUpper(word);
    const size_t unit = std::min(text.find_first_of("MG"), text.size());
    const std::string suffix = text.substr(std::min(unit + 1, text.size()));
    const absl::StatusOr<size_t> count = ParseNumber<size_t>(text.substr(0, unit), 1, kMostUnits);
    if (count.ok() && unit < text.size() && (suffix.empty() || suffix == "B" || suffix == "IB")) {
      bytes = *count << (text[unit] == 'M' ? 20 : 30);
      if (bytes >= kLeast) return absl::OkStatus();
    }
    return BadWord(word, "a size of 16M or more, such as 512M or 2G");
  }};
}

Target IntoNames(std::vector<std::string>& names) {
  const auto add = [&names](const std::string& word) {
    for (const absl::string_view name : absl::StrSplit(word, ',')) {
      if (names.emplace_back(absl::StripAsciiWhitespace(name)).empty()) {
        return BadWord(word, "a list of names such as a,b,c");
      }
    }
    return absl::OkStatus();
  };
  return {.set = add, .is_list = true};
}

}  // namespace rowloom::cli
