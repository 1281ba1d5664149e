#include "ingest/inputs.h"

#include <array>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>

#include "base/status.h"
#include "format/source.h"

namespace rowloom::ingest_bench {
namespace {

std::string Users(Input input) {
  constexpr std::array<std::string_view, 8> kCities = {
      "上海", "北京", "Shenzhen", "Hangzhou", "Chengdu", "New York", "Paris", "Oslo"};
  std::mt19937_64 random(1);
  std::string text = input == Input::kUsersJson ? "" : "id,age,city,spend,plays\n";
  for (int64_t number = 1; number <= kUserCount; ++number) {
    const auto hashed = static_cast<int64_t>(random() >> 1);
    const int64_t id = input == Input::kUnsortedCsv ? hashed : number;
    const uint64_t age = 18 + random() % 62;
    const std::string_view city = kCities[random() % kCities.size()];
    const uint64_t cents = random() % 100'000;
    const std::string spend = Concat(cents / 100, ".", absl::Dec(cents % 100, absl::kZeroPad2));
    const bool changed = input == Input::kNextDayCsv && hashed % 100 == 0;
    const uint64_t plays = random() % 1'000'000 + (changed ? 1 : 0);
    text += input == Input::kUsersJson
                ? Concat(R"({"id":)", id, R"(,"age":)", age, R"(,"city":")", city, R"(","spend":)",
                         spend, R"(,"plays":)", plays, "}\n")
                : Concat(id, ",", age, ",", city, ",", spend, ",", plays, "\n");
  }
  return text;
}

absl::StatusOr<std::string> Articles(const Path& folder) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder));
  std::string text;
  for (const std::string& name : names) {
    if (!name.ends_with(".jsonl.gz")) continue;
    ASSIGN_OR_RETURN(auto packed, FileInput(folder / name));
    const auto source = format::GzipSource("", format::InputSource(std::move(packed)));
    for (bool has_more = true; has_more;) {
      ASSIGN_OR_RETURN(has_more, source->Append(size_t{1} << 20, text));
    }
  }
  return text;
}

}  // namespace

std::optional<Path> ArticlesFolder() {
  const char* data = std::getenv("ROWLOOM_DATA_DIR");
  if (data == nullptr || !Exists(Path(data) / "enwiki")) return std::nullopt;
  return Path(data) / "enwiki";
}

absl::StatusOr<Path> FileOf(Input input) {
  static const absl::StatusOr<TempFolder> folder = TempFolder::Create();
  RETURN_IF_ERROR(folder.status());
  const bool is_json = input == Input::kUsersJson || input == Input::kArticles;
  Path path = folder->path() / Concat(static_cast<int>(input), is_json ? ".jsonl" : ".csv");
  if (Exists(path)) return path;
  ASSIGN_OR_RETURN(const std::string text,
                   input == Input::kArticles ? Articles(*ArticlesFolder()) : Users(input));
  if (!(std::ofstream(path) << text << std::flush)) return ErrnoError("write", path);
  return path;
}

}  // namespace rowloom::ingest_bench
