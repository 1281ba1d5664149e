// Making, passing on and annotating absl::Status.

#pragma once

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/strings.h"

#define RETURN_IF_ERROR(expression)                                                    \
  do {                                                                                 \
    if (absl::Status rowloom_status = (expression); !rowloom_status.ok()) [[unlikely]] \
      return rowloom_status;                                                           \
  } while (false)

// ASSIGN_OR_RETURN(auto file, Open(path));
#define ASSIGN_OR_RETURN(target, ...) \
  ROWLOOM_ASSIGN_OR_RETURN(ROWLOOM_JOIN(result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define ROWLOOM_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                        \
  if (!result.ok()) [[unlikely]]                      \
    return std::move(result).status();                \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ROWLOOM_JOIN(a, b) ROWLOOM_JOIN_EXPANDED(a, b)
#define ROWLOOM_JOIN_EXPANDED(a, b) a##b

namespace rowloom {

// Makes an error from the pieces of its message: NotFound("no table ", Quoted(name)).
struct ErrorMaker {
  template <typename... Pieces>
  [[gnu::cold, gnu::noinline]] absl::Status operator()(const Pieces&... pieces) const {
    return absl::Status(code, Concat(pieces...));
  }

  absl::StatusCode code;
};

inline constexpr ErrorMaker Aborted{absl::StatusCode::kAborted};
inline constexpr ErrorMaker AlreadyExists{absl::StatusCode::kAlreadyExists};
inline constexpr ErrorMaker DataLoss{absl::StatusCode::kDataLoss};
inline constexpr ErrorMaker DeadlineExceeded{absl::StatusCode::kDeadlineExceeded};
inline constexpr ErrorMaker FailedPrecondition{absl::StatusCode::kFailedPrecondition};
inline constexpr ErrorMaker Internal{absl::StatusCode::kInternal};
inline constexpr ErrorMaker InvalidArgument{absl::StatusCode::kInvalidArgument};
inline constexpr ErrorMaker NotFound{absl::StatusCode::kNotFound};
inline constexpr ErrorMaker OutOfRange{absl::StatusCode::kOutOfRange};
inline constexpr ErrorMaker ResourceExhausted{absl::StatusCode::kResourceExhausted};
inline constexpr ErrorMaker Unavailable{absl::StatusCode::kUnavailable};

// Puts a place in front of an error's message: "videos.csv:12: ...". OK stays OK.
template <typename... Pieces>
absl::Status Annotate(const absl::Status& status, const Pieces&... place) {
  if (status.ok()) return status;
  return ErrorMaker{status.code()}(place..., ": ", status.message());
}

}  // namespace rowloom
