#include "cli/output.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace rowloom::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < 0x20) {
      absl::StrAppend(&json, "\\u", absl::Hex(c, absl::kZeroPad4));
      continue;
    }
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  json += '"';
  return json;
}

template <typename Item, typename ToJson>
std::string JsonList(std::span<const Item> items, ToJson to_json) {
  std::string json = "[";
  for (const Item& item : items) {
    if (json.size() > 1) json += ',';
    json += std::invoke(to_json, item);
  }
  json += ']';
  return json;
}

}  // namespace

JsonObject& JsonObject::Add(std::string_view key, std::string_view text) {
  return AddJson(key, JsonString(text));
}

JsonObject& JsonObject::Add(std::string_view key, double number) {
  if (!std::isfinite(number)) return AddJson(key, "null");
  std::array<char, 32> digits;
  return AddJson(key, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

JsonObject& JsonObject::Add(std::string_view key, std::span<const std::string> texts) {
  return AddJson(key, JsonList(texts, JsonString));
}

JsonObject& JsonObject::Add(std::string_view key, std::span<const JsonObject> objects) {
  return AddJson(key, JsonList(objects, &JsonObject::text));
}

JsonObject& JsonObject::AddJson(std::string_view key, std::string_view json) {
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(JsonString(key)).append(":").append(json).append("}");
  return *this;
}

ProgressLine::~ProgressLine() {
  if (shown_ != absl::InfinitePast()) terminal_.WriteError(kEraseLine);
}

ProgressCallback ProgressLine::callback() {
  if (!terminal_.is_interactive()) return {};
  return [this](const Progress& progress) {
    const absl::Time now = absl::Now();
    if (now - shown_ < absl::Milliseconds(100)) return;
    shown_ = now;
    terminal_.WriteError(
        absl::StrCat(kEraseLine, std::string(progress.stage), ": ", progress.rows, " rows"));
  };
}

absl::StatusOr<double> MedianMicros(int repeat, absl::FunctionRef<absl::Status()> run) {
  std::vector<std::chrono::nanoseconds> times;
  do {
    const auto start = std::chrono::steady_clock::now();
    if (absl::Status ran = run(); !ran.ok()) return ran;
    times.push_back(std::chrono::steady_clock::now() - start);
  } while (std::ssize(times) < repeat);
  std::ranges::sort(times);
  const std::chrono::nanoseconds twice = times[(times.size() - 1) / 2] + times[times.size() / 2];
  return static_cast<double>(twice.count()) / 2000;
}

}  // namespace rowloom::cli
