#include "cli/query_file.h"

#include <simdjson.h>

#include <cerrno>
#include <fstream>
#include <iostream>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace rowloom::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The result is valid until the parser's next use.
absl::StatusOr<std::string_view> QueryOf(std::string_view line, simdjson::dom::parser& parser) {
  simdjson::dom::element record;
  std::string_view query;
  const simdjson::error_code error = parser.parse(line.data(), line.size()).get(record);
  if (error == simdjson::UTF8_ERROR) {
    return absl::InvalidArgumentError("this is not UTF-8 text; save the file as plain UTF-8");
  }
  if (error != simdjson::SUCCESS) {
    return absl::InvalidArgumentError(
        R"(this is not JSON; each line must be one object, such as {"query": "a b"})");
  }
  if (record["query"].get(query) != simdjson::SUCCESS) {
    return absl::InvalidArgumentError(R"(expected an object whose key "query" holds a string)");
  }
  return query;
}

}  // namespace

absl::Status ForEachQuery(const std::string& path,
                          absl::FunctionRef<absl::Status(std::string_view query)> answer) {
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& in = path == "-" ? std::cin : file;
  const std::string name = path == "-" ? "standard input" : path;
  simdjson::dom::parser parser;
  std::string text;
  for (size_t number = 1; std::getline(in, text); ++number) {
    std::string_view line = text;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    const absl::StatusOr<std::string_view> query = QueryOf(line, parser);
    if (const absl::Status status = query.ok() ? answer(*query) : query.status(); !status.ok()) {
      return {status.code(), absl::StrCat(name, ":", number, ": ", status.message())};
    }
  }
  return in.eof() ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot read " + name);
}

}  // namespace rowloom::cli
