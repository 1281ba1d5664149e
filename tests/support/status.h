// Assertions on absl::Status and absl::StatusOr.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "base/status.h"

#define ASSERT_OK(...) ASSERT_EQ(::rowloom::test::StatusOf(__VA_ARGS__), absl::OkStatus())
#define EXPECT_OK(...) EXPECT_EQ(::rowloom::test::StatusOf(__VA_ARGS__), absl::OkStatus())

namespace rowloom::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value of a call that must succeed. Ends the test as failed if it did not.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// EXPECT_TRUE(Fails(Open(path), absl::StatusCode::kNotFound, "part of the message"));
template <typename Result>
testing::AssertionResult Fails(const Result& result, absl::StatusCode code,
                               const std::string& text = "") {
  const absl::Status status = StatusOf(result);
  if (status.code() == code && ToStd(status.message()).find(text) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << status << "\nwanted " << code << ": " << text;
}

}  // namespace rowloom::test
