// What verbs print: JSON Lines on standard output, and progress on standard error.

#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "cli/terminal.h"
#include "rowloom/progress.h"

namespace rowloom::cli {

// context.PrintLine(JsonObject().Add("count", 12).Add("micros", 9.5).text());
class JsonObject {
 public:
  JsonObject& Add(std::string_view key, std::string_view text);
  JsonObject& Add(std::string_view key, double number);
  JsonObject& Add(std::string_view key, std::span<const std::string> texts);
  JsonObject& Add(std::string_view key, std::span<const JsonObject> objects);

  template <std::integral Integer>
  JsonObject& Add(std::string_view key, Integer value) {
    if constexpr (std::same_as<Integer, bool>) {
      return AddJson(key, value ? "true" : "false");
    } else {
      return AddJson(key, std::to_string(value));
    }
  }

  // A list, with the object that `to_json` makes of each item.
  template <typename Item, typename ToJson>
  JsonObject& AddEach(std::string_view key, const std::vector<Item>& items, ToJson to_json) {
    std::vector<JsonObject> objects;
    objects.reserve(items.size());
    for (const Item& item : items) objects.push_back(to_json(item));
    return Add(key, objects);
  }

  // A value that is JSON already.
  JsonObject& AddJson(std::string_view key, std::string_view json);

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "{}";
};

// Keeps one line on standard error up to date if that is a terminal, and erases it when it goes.
class ProgressLine {
 public:
  explicit ProgressLine(Terminal& terminal) : terminal_(terminal) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // Valid while this object lives.
  ProgressCallback callback();

 private:
  Terminal& terminal_;
  absl::Time shown_ = absl::InfinitePast();
};

// For --repeat: calls `run` that many times, at least once, and returns its median time in
// microseconds, or its first error.
absl::StatusOr<double> MedianMicros(int repeat, absl::FunctionRef<absl::Status()> run);

}  // namespace rowloom::cli
