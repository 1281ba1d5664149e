#include "cli/query_file.h"

#include <simdjson.h>

#include "absl/status/statusor.h"
#include "cli/lines.h"

namespace rowloom::cli {
namespace {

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

absl::Status ForEachQuery(Terminal& terminal, const std::string& path,
                          absl::FunctionRef<absl::Status(std::string_view query)> answer) {
  simdjson::dom::parser parser;
  return ForEachLine(terminal, path, [&](std::string_view line) {
    const absl::StatusOr<std::string_view> query = QueryOf(line, parser);
    return query.ok() ? answer(*query) : query.status();
  });
}

}  // namespace rowloom::cli
