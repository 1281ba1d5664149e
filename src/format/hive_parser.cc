#include "format/hive_parser.h"

#include <algorithm>
#include <string>
#include <vector>

#include "format/json_text.h"
#include "format/limits.h"

namespace rowloom::format {
namespace {

constexpr char kHiveItemEnd = '\002';
constexpr char kHiveKeyEnd = '\003';
constexpr char kHiveDeeperEnd = '\004';

// The number of pieces that TakeLine cuts `text` into, an empty last one included.
size_t CountPieces(std::string_view text, char end) { return std::ranges::count(text, end) + 1; }

class HiveParser : public Parser {
 public:
  explicit HiveParser(const CsvOptions& options) : names_(options.header), nulls_(options.nulls) {
    nulls_.emplace_back("\\N");
  }

  char line_end() const override { return '\n'; }
  Notation notation() const override { return Notation::kPlain; }

  size_t WholeRecords(std::string_view text) const override { return text.rfind('\n') + 1; }

  absl::Status Parse(std::string_view text, Place place, TapeWriter& out) const override {
    for (; !text.empty(); ++place.line) {
      std::string_view line = TakeLine(text, '\n');
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (line.find_first_not_of(' ') == line.npos) continue;
      out.BeginRecord(place.line, line);
      RETURN_IF_ERROR(out.EndRecord(AddRow(line, place, out)));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status AddRow(std::string_view line, const Place& place, TapeWriter& out) const {
    if (!IsValidUtf8(line)) return BadInput(place, kNotUtf8);
    if (const size_t count = CountPieces(line, kHiveFieldEnd); count != names_.size()) {
      return BadInput(place, "the row has ", count, " fields, but --header names ", names_.size(),
                      "; name each one, and look for a line break inside a value");
    }
    for (const std::string& name : names_) {
      if (!AddField(out.AddKey(kRecordKey, name), TakeLine(line, kHiveFieldEnd), out)) {
        return BadInput(place, "field ", Quoted(name),
                        ": it is not a value, a list of values or a map of values; export deeper ",
                        "types as JSON");
      }
    }
    out.EndMembers();
    return absl::OkStatus();
  }

  // False if its separators make no list or map.
  bool AddField(KeyId key, std::string_view text, TapeWriter& out) const {
    if (std::ranges::none_of(text,
                             [](char c) { return c >= kHiveItemEnd && c <= kHiveDeeperEnd; })) {
      AddValue(key, text, out);
      return true;
    }
    if (text.find(kHiveDeeperEnd) != text.npos) return false;
    size_t items = CountPieces(text, kHiveItemEnd);
    if (text.find(kHiveKeyEnd) == text.npos) {
      out.BeginList(key);
      for (; items > 0; --items) AddValue(key, TakeLine(text, kHiveItemEnd), out);
      out.EndList();
      return true;
    }
    out.BeginObject(key);
    for (; items > 0; --items) {
      std::string_view entry = TakeLine(text, kHiveItemEnd);
      if (CountPieces(entry, kHiveKeyEnd) != 2) return false;
      const std::string_view name = TakeLine(entry, kHiveKeyEnd);
      if (name == kInnerListField) return false;
      AddValue(out.AddKey(key, name), entry, out);
    }
    out.EndMembers();
    return true;
  }

  void AddValue(KeyId key, std::string_view text, TapeWriter& out) const {
    if (std::ranges::find(nulls_, text) != nulls_.end()) return out.AddNull();
    out.AddCell(key, text);
  }

  std::vector<std::string> names_;
  std::vector<std::string> nulls_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Parser>> NewHiveParser(std::string_view file,
                                                      const CsvOptions& options) {
  if (options.header.empty()) {
    return InvalidArgument(file, " is Hive text, which has no header; pass --header A,B,C");
  }
  if (options.header.size() > kMaxFields || !std::ranges::all_of(options.header, IsValidUtf8)) {
    return InvalidArgument("--header takes up to ", kMaxFields, " names, in UTF-8");
  }
  if (options != CsvOptions{.header = options.header, .nulls = options.nulls}) {
    return InvalidArgument(file, " is Hive text, but --delimiter, --quotes, --decimal and ",
                           "--skip-lines are for CSV and TSV");
  }
  return std::make_unique<HiveParser>(options);
}

}  // namespace rowloom::format
