#include "format/xlsx_source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "format/csv_cells.h"
#include "format/csv_rows.h"
#include "format/limits.h"
#include "format/xlsx_parts.h"
#include "format/xlsx_values.h"

namespace rowloom::format {
namespace {

constexpr uint64_t kSheetRows = uint64_t{1} << 20;
constexpr uint64_t kSheetColumns = uint64_t{1} << 14;

// UINT64_MAX, which is in no range, if `text` is not a number.
uint64_t ParseIndex(std::string_view text) {
  uint64_t index = 0;
  return absl::SimpleAtoi(ToAbsl(text), &index) ? index : UINT64_MAX;
}

// The parts that one part refers to.
struct Relationships : XmlHandler {
  explicit Relationships(Path from) : folder(std::move(from)) {}

  absl::Status Start(std::string_view element, Attributes attributes) override {
    if (element != "Relationship") return absl::OkStatus();
    const std::string path = (folder / attributes["Target"]).lexically_normal().relative_path();
    const std::string_view type = attributes["Type"];
    by_id.emplace(attributes["Id"], path);
    by_type.emplace(type.substr(type.rfind('/') + 1), path);
    return absl::OkStatus();
  }

  Path folder;
  std::map<std::string, std::string> by_id;
  std::map<std::string, std::string> by_type;
};

struct SheetList : XmlHandler {
  struct Sheet {
    std::string name;
    std::string relationship;
    bool hidden = false;
  };

  absl::Status Start(std::string_view element, Attributes attributes) override {
    if (element == "workbookPr" &&
        (attributes["date1904"] == "1" || attributes["date1904"] == "true")) {
      dates = DateSystem::k1904;
    } else if (element == "sheet") {
      sheets.push_back({std::string(attributes["name"]), std::string(attributes["id"]),
                        attributes["state"] == "hidden" || attributes["state"] == "veryHidden"});
    }
    return absl::OkStatus();
  }

  std::string Names() const {
    std::string names;
    for (const Sheet& sheet : sheets)
      names += Concat(names.empty() ? "" : ", ", Quoted(sheet.name));
    return names;
  }

  std::vector<Sheet> sheets;
  DateSystem dates = DateSystem::k1900;
};

struct CellStyles : XmlHandler {
  absl::Status Start(std::string_view element, Attributes attributes) override {
    if (element == "numFmts" || element == "cellXfs" || element == "cellStyleXfs" ||
        element == "dxfs") {
      section = element;
    }
    const uint64_t id = ParseIndex(attributes["numFmtId"]);
    if (element == "numFmt" && section == "numFmts") {
      custom[id] = NumberStyle::Parse(attributes["formatCode"]);
    } else if (element == "xf" && section == "cellXfs") {
      styles.push_back(custom.contains(id) ? custom[id] : NumberStyle::BuiltIn(id));
    }
    return absl::OkStatus();
  }

  std::string section;
  std::map<uint64_t, NumberStyle> custom;
  std::vector<NumberStyle> styles;
};

// Joins the runs of a string, less its phonetic guides.
struct RichText {
  void Start(std::string_view element) { in_guide |= element == "rPh"; }

  absl::Status End(std::string_view element, std::string_view run) {
    if (element == "rPh") in_guide = false;
    if (element == "t" && !in_guide) AppendStoredText(run, text);
    return text.size() <= kMaxSheetCellBytes ? absl::OkStatus() : SheetCellTooLarge();
  }

  std::string text;
  bool in_guide = false;
};

struct SharedStrings : XmlHandler {
  absl::Status Start(std::string_view element, Attributes /*attributes*/) override {
    current.Start(element);
    return absl::OkStatus();
  }

  absl::Status End(std::string_view element, std::string_view text) override {
    if (element != "si") return current.End(element, text);
    bytes += current.text;
    current.text.clear();
    bounds.push_back(bytes.size());
    return absl::OkStatus();
  }

  size_t size() const { return bounds.size() - 1; }
  std::string_view operator[](size_t i) const {
    return std::string_view(bytes).substr(bounds[i], bounds[i + 1] - bounds[i]);
  }

  RichText current;
  std::string bytes;
  std::vector<uint32_t> bounds = {0};
};

class SheetReader : public Source, private XmlHandler {
 public:
  SheetReader(std::string name, std::string zip)
      : Source(std::move(name)),
        zip_(std::move(zip)),
        max_bytes_(std::clamp(zip_.size() * kMaxInflation, kFreeInflatedBytes, kMaxSheetBytes)) {}

  absl::Status Open(const std::string& wanted, std::vector<std::string>& notes) {
    Relationships package("");
    const absl::Status opened = ParsePart("_rels/.rels", package);
    if (!absl::IsNotFound(opened)) RETURN_IF_ERROR(opened);
    const Path workbook = package.by_type["officeDocument"];
    if (workbook.extension() != ".xml") return NotAWorkbook();
    Relationships parts(workbook.parent_path());
    SheetList list;
    RETURN_IF_ERROR(ParsePart(workbook, list));
    if (list.sheets.empty()) return NotAWorkbook();
    RETURN_IF_ERROR(ParsePart(parts.folder / "_rels" / workbook.filename().concat(".rels"), parts));

    const auto sheet = std::ranges::find_if(list.sheets, [&](const SheetList::Sheet& one) {
      return wanted.empty() ? !one.hidden : one.name == wanted;
    });
    if (sheet == list.sheets.end()) {
      return InvalidArgument("there is no sheet ", Quoted(wanted), "; pass --sheet with one of ",
                             list.Names());
    }
    if (wanted.empty() && list.sheets.size() > 1) {
      notes.push_back(Concat(name(), ": only sheet ", Quoted(sheet->name), " was read, of ",
                             list.Names(), "; choose with --sheet"));
    }
    dates_ = list.dates;
    RETURN_IF_ERROR(ParsePart(parts.by_type["styles"], styles_));
    // Some programs refer to strings that they never write. A cell that needs one is refused.
    const absl::Status has_strings = ParsePart(parts.by_type["sharedStrings"], strings_);
    if (!absl::IsNotFound(has_strings)) RETURN_IF_ERROR(has_strings);
    ASSIGN_OR_RETURN(sheet_,
                     XmlPart::Open(zip_, parts.by_id[sheet->relationship], max_bytes_, *this));
    return absl::OkStatus();
  }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    while (lines_.size() < buffer.size() && sheet_) {
      const absl::StatusOr<bool> has_more = sheet_->Advance();
      if (!has_more.ok())
        return Annotate(has_more.status(), name(), ":", std::max<uint64_t>(row_, 1));
      if (!*has_more) sheet_.reset();
    }
    const size_t size = lines_.copy(buffer.data(), buffer.size());
    lines_.erase(0, size);
    given_bytes_ += size;
    return size;
  }

 private:
  static absl::Status NotAWorkbook() {
    return InvalidArgument(
        "this zip archive is not an .xlsx workbook; unzip it, or save it as .xlsx or CSV");
  }

  absl::Status ParsePart(const std::string& path, XmlHandler& handler) const {
    if (path.empty()) return absl::OkStatus();  // Nothing refers to such a part.
    ASSIGN_OR_RETURN(const auto part,
                     XmlPart::Open(zip_, path, std::min(max_bytes_, kMaxWorkbookBytes), handler));
    for (bool has_more = true; has_more;) {
      ASSIGN_OR_RETURN(has_more, part->Advance());
    }
    return absl::OkStatus();
  }

  absl::Status Start(std::string_view element, Attributes attributes) override {
    if (element == "sheetData") in_data_ = true;
    if (!in_data_) return absl::OkStatus();
    if (element == "c") return StartCell(attributes);
    if (element == "row") return StartRow(attributes["r"]);
    value_.Start(element);
    return absl::OkStatus();
  }

  absl::Status End(std::string_view element, std::string_view text) override {
    if (element == "sheetData") in_data_ = false;
    if (!in_data_) return absl::OkStatus();
    if (element == "c") return EndCell();
    if (element == "row") lines_ += kSheetDialect.line_end;
    return value_.End(element == "v" ? "t" : element, text);
  }

  absl::Status StartRow(std::string_view number) {
    const uint64_t row = number.empty() ? row_ + 1 : ParseIndex(number);
    if (row <= row_ || row > kSheetRows) return DamagedWorkbook("a row is out of place");
    lines_.append(row - row_ - 1, kSheetDialect.line_end);
    row_ = row;
    column_ = 0;
    written_column_ = 1;
    return absl::OkStatus();
  }

  absl::Status StartCell(Attributes attributes) {
    uint64_t column = 0;
    for (const char letter : attributes["r"].substr(0, 4)) {
      if (absl::ascii_isupper(letter)) column = column * 26 + (letter - 'A' + 1);
    }
    if (column == 0) column = column_ + 1;
    if (column <= column_ || column > kSheetColumns)
      return DamagedWorkbook("a cell is out of place");
    column_ = column;
    type_ = attributes["t"];
    const uint64_t style = attributes["s"].empty() ? 0 : ParseIndex(attributes["s"]);
    style_ = style < styles_.styles.size() ? styles_.styles[style] : NumberStyle();
    value_.text.clear();
    return absl::OkStatus();
  }

  absl::Status EndCell() {
    const std::string_view stored = value_.text;
    if (stored.empty()) return absl::OkStatus();
    if (type_ == "s") {
      const uint64_t index = ParseIndex(stored);
      if (index >= strings_.size()) return DamagedWorkbook("a cell's text is missing");
      if (!strings_[index].empty()) AppendQuotedCell("", strings_[index], AtCell());
    } else if (type_ == "b") {
      AtCell() += stored == "0" || stored == "false" ? "false" : "true";
    } else if ((!type_.empty() && type_ != "n") ||
               stored.find_first_not_of("0123456789+-.eE") != stored.npos) {
      AppendQuotedCell("", stored, AtCell());
    } else if (const std::optional<std::string> text = SpellStyledNumber(stored, style_, dates_)) {
      AppendQuotedCell("", *text, AtCell());
    } else {
      AtCell() += SpellStoredNumber(stored);
    }
    // Many cells may share one long string.
    if (given_bytes_ + lines_.size() <= max_bytes_) return absl::OkStatus();
    return InvalidArgument("the cells add up to over ", max_bytes_ >> 20,
                           " MiB, which is the limit for this workbook; save it as CSV");
  }

  // The text so far, with delimiters up to the current cell.
  std::string& AtCell() {
    return lines_.append(column_ - std::exchange(written_column_, column_),
                         kSheetDialect.delimiter);
  }

  const std::string zip_;
  const uint64_t max_bytes_;  // Of any part, and of the sheet as text.
  DateSystem dates_ = DateSystem::k1900;
  CellStyles styles_;
  SharedStrings strings_;
  std::unique_ptr<XmlPart> sheet_;  // Null after its end.

  bool in_data_ = false;
  uint64_t row_ = 0;  // Rows and columns count from 1.
  uint64_t column_ = 0;
  uint64_t written_column_ = 1;
  std::string type_;
  NumberStyle style_;
  RichText value_;

  std::string lines_;  // Not read yet.
  uint64_t given_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> SheetSource(std::string head, Source& rest,
                                                    const std::string& sheet,
                                                    std::vector<std::string>& notes) {
  // A zip archive has its directory at its end.
  constexpr size_t kStep = size_t{1} << 20;
  for (bool has_more = true; has_more;) {
    ASSIGN_OR_RETURN(has_more, rest.Append(kStep, head));
    if (head.size() > kMaxWorkbookBytes) {
      return InvalidArgument(rest.name(), ": the workbook is over ", kMaxWorkbookBytes >> 20,
                             " MiB, which is the limit; save it as CSV");
    }
  }
  auto reader = std::make_unique<SheetReader>(rest.name(), std::move(head));
  const absl::Status opened = reader->Open(sheet, notes);
  if (!opened.ok()) return InvalidArgument(rest.name(), ": ", opened.message());
  return reader;
}

}  // namespace rowloom::format
