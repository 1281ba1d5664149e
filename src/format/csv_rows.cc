#include "format/csv_rows.h"

#include <algorithm>

#include "format/limits.h"

namespace rowloom::format {
namespace {

constexpr size_t kNone = std::string_view::npos;

// A spreadsheet may pad a row with empty cells up to its last column.
constexpr size_t kMaxCells = 16384;

}  // namespace

std::string_view CsvCell::Unescaped(std::string& buffer) const {
  if (!quoted || text.find('"') == kNone) return text;
  buffer.clear();
  std::string_view rest = text;
  for (size_t quote = rest.find('"'); quote != kNone; quote = rest.find('"')) {
    buffer.append(rest.substr(0, quote + 1));
    rest.remove_prefix(quote + 2);
  }
  return buffer.append(rest);
}

absl::StatusOr<bool> CsvRows::Next() {
  while (at_ < text_.size()) {
    RETURN_IF_ERROR(ReadRow());
    if (std::ranges::any_of(cells_, [](const CsvCell& cell) { return !cell.text.empty(); })) {
      return true;
    }
  }
  return false;
}

absl::Status CsvRows::ReadRow() {
  place_.line = next_line_++;
  cells_.clear();
  size_t line_end = LineEnd(at_);
  for (size_t at = at_; at <= line_end; ++at) {
    if (cells_.size() == kMaxCells) [[unlikely]] {
      return BadInput(place_, "the row has over ", kMaxFields, " cells, which is the limit");
    }
    at = SkipSpaces(at);
    if (at < line_end && text_[at] == '"' && dialect_.quotes) {
      const size_t close = ClosingQuote(at);
      if (close != kNone && EndsCell(close + 1)) {
        cells_.push_back({.text = text_.substr(at + 1, close - at - 1), .quoted = true});
        for (; line_end < close; line_end = LineEnd(line_end + 1)) ++next_line_;
        at = SkipSpaces(close + 1);
        continue;
      }
      // Most programs that write tabs never quote, so there such a cell is plain text.
      if (dialect_.delimiter != '\t') {
        return BadInput(
            place_, "cell ", cells_.size() + 1, ", ", Quoted(text_.substr(at)),
            close == kNone ? ", has no closing quote" : ", goes on after its closing quote",
            "; put the whole cell in quotes and double the quotes inside it, or pass --quotes off");
      }
    }
    std::string_view cell(text_.data() + at, line_end - at);
    cell = cell.substr(0, cell.find(dialect_.delimiter));
    at += cell.size();
    while (!cell.empty() && IsSpace(cell.back())) cell.remove_suffix(1);
    cells_.emplace_back().text = cell;
  }
  row_ = text_.substr(at_, line_end - at_);
  at_ = std::min(line_end + 1, text_.size());
  return absl::OkStatus();
}

size_t CsvRows::WholeRows() const {
  size_t whole = at_;
  for (size_t at = at_;;) {
    const size_t open = dialect_.quotes ? text_.find('"', at) : kNone;
    const size_t line_end = text_.substr(at, open - at).rfind(dialect_.line_end);
    if (line_end != kNone) whole = at + line_end + 1;
    if (open == kNone) break;
    at = open + 1;
    if (!StartsCell(open)) continue;
    const size_t close = ClosingQuote(open);
    if (close == kNone) break;
    if (EndsCell(close + 1)) at = close + 1;
  }
  return whole - at_;
}

size_t CsvRows::SkipSpaces(size_t at) const {
  while (at < text_.size() && IsSpace(text_[at])) ++at;
  return at;
}

size_t CsvRows::LineEnd(size_t at) const {
  return std::min(text_.find(dialect_.line_end, at), text_.size());
}

size_t CsvRows::ClosingQuote(size_t open) const {
  size_t quote = text_.find('"', open + 1);
  while (quote < text_.size() - 1 && text_[quote + 1] == '"') quote = text_.find('"', quote + 2);
  return quote;
}

bool CsvRows::StartsCell(size_t at) const {
  while (at > 0 && IsSpace(text_[at - 1])) --at;
  return at == 0 || IsBoundary(text_[at - 1]);
}

bool CsvRows::EndsCell(size_t at) const {
  at = SkipSpaces(at);
  return at == text_.size() || IsBoundary(text_[at]);
}

}  // namespace rowloom::format
