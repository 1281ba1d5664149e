// Text helpers that accept std::string_view. Debian's abseil has a string_view of its own, and
// neither converts to the other; this file is the one place that knows.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace rowloom {

inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

namespace strings_internal {

template <typename T>
decltype(auto) Piece(const T& value) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return ToAbsl(value);
  } else {
    return (value);
  }
}

}  // namespace strings_internal

// absl::StrCat, with std::string_view allowed.
template <typename... Pieces>
std::string Concat(const Pieces&... pieces) {
  return absl::StrCat(strings_internal::Piece(pieces)...);
}

// Users' text for a message: in quotes, with control characters and broken UTF-8 escaped, and cut
// short when long.
std::string Quoted(std::string_view text);

// The end of a message about an unknown name: "; did you mean 'x'?" when one of `known` is close,
// and otherwise a list of them.
std::string Suggest(std::string_view unknown, std::span<const std::string> known);

bool IsValidUtf8(std::string_view text);

}  // namespace rowloom
