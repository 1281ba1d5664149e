#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowloom::rule {

// SQL's LIKE, case-sensitive: % is any text, and _ is any one character.
class LikePattern {
 public:
  // Both are UTF-8; `escape` is one character or none. Nullopt if the pattern ends in it.
  static std::optional<LikePattern> Parse(std::string_view pattern, std::string_view escape);

  bool Matches(std::string_view text) const;

  // What every match starts with.
  std::string_view prefix() const;
  // Whether everything that starts with prefix() matches.
  bool is_prefix_only() const;

 private:
  // What lies between the % signs, with each _ turned into a byte that UTF-8 never uses.
  std::vector<std::string> pieces_;
};

}  // namespace rowloom::rule
