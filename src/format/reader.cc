#include "format/reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "format/csv_parser.h"
#include "format/hive_parser.h"
#include "format/json_parser.h"
#include "format/limits.h"
#include "format/xlsx_source.h"

namespace rowloom::format {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

// The header, and any lines above it, must end within this many bytes.
constexpr size_t kHeadBytes = size_t{512} << 10;

constexpr std::string_view kZipMagic = "PK\x03\x04";
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::string_view kZstdSkippableMagic = "\x50\x2a\x4d\x18";  // pzstd starts with it.

// NUL if there is only white space.
char FirstCharacter(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first < text.size() ? text[first] : '\0';
}

// Says what a file is, if that is not UTF-8 text.
absl::Status CheckIsText(std::string_view head, const std::string& name) {
  struct Signature {
    std::string_view bytes;
    std::string_view remedy;
  };
  constexpr std::string_view kUtf16 = "is UTF-16 text; pass --encoding utf-16";
  constexpr std::array<Signature, 9> kSignatures = {{
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
      {kZipMagic,
       "is an Excel workbook or a zip archive, not text in the format that was asked for"},
      {"\xd0\xcf\x11\xe0", "is an .xls or encrypted workbook; save it as .xlsx with no password"},
      {"PAR1\x15", "is a Parquet file; convert it to JSON Lines or CSV"},
      {kZstdMagic, "is compressed twice; pipe it in from zstdcat"},
      {"\xfd\x37zXZ\0"sv, "is compressed with xz; pipe it in from xzcat"},
      {"BZh91AY&SY", "is compressed with bzip2; pipe it in from bzcat"},
      {kGzipMagic, "is compressed twice; pipe it in from zcat"},
  }};
  for (const auto& [bytes, remedy] : kSignatures) {
    if (head.starts_with(bytes)) return InvalidArgument(name, " ", remedy);
  }
  if (head.substr(0, head.find('\n')).substr(0, 256).find('\0') != std::string_view::npos) {
    return InvalidArgument(name,
                           " has NUL bytes, so it is binary or UTF-16; for text, pass --encoding");
  }
  return absl::OkStatus();
}

InputFormat DetectFormat(const std::string& name, std::string_view head) {
  Path path = absl::AsciiStrToLower(name);
  if (path.extension() == ".gz" || path.extension() == ".zst") path.replace_extension();
  const Path extension = path.extension();
  if (extension == ".csv") return InputFormat::kCsv;
  if (extension == ".tsv" || extension == ".tab") return InputFormat::kTsv;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return InputFormat::kJsonLines;
  }
  if (head.substr(0, head.find('\n')).find(kHiveFieldEnd) != head.npos) return InputFormat::kHive;
  const char first = FirstCharacter(head);
  return first == '{' || first == '[' ? InputFormat::kJsonLines : InputFormat::kCsv;
}

uint64_t CountLines(std::string_view text, char line_end) {
  // Counting in bytes lets the compiler fill its vectors; std::count is five times as slow.
  constexpr size_t kBlock = 240;
  uint64_t lines = 0;
  for (size_t at = 0; at < text.size(); at += kBlock) {
    uint8_t in_block = 0;
    for (const char c : text.substr(at, kBlock)) in_block += c == line_end ? 1 : 0;
    lines += in_block;
  }
  return lines;
}

}  // namespace

absl::StatusOr<ParsedBatch> Chunk::Parse() const {
  const std::string_view text(text_.data(), text_.size() - Parser::kPadding);
  TapeWriter tape(parser_->notation(), bad_records_, text.size() + text.size() / 2);
  RETURN_IF_ERROR(parser_->Parse(text, {file_, first_line_}, tape));
  return std::move(tape).Finish();
}

absl::StatusOr<Reader> Reader::Open(std::unique_ptr<Source> source, const ReaderOptions& options) {
  Reader reader(std::move(source), options);
  RETURN_IF_ERROR(reader.Decompress());
  const bool is_zip = reader.buffer_.starts_with(kZipMagic);
  if (is_zip && options.format.value_or(InputFormat::kXlsx) == InputFormat::kXlsx) {
    RETURN_IF_ERROR(reader.OpenSheet(options));
  } else {
    RETURN_IF_ERROR(reader.OpenText(options));
  }
  return reader;
}

absl::Status Reader::Decompress() {
  RETURN_IF_ERROR(Fill(kHeadBytes));
  if (buffer_.starts_with(kGzipMagic)) {
    return Restart(GzipSource(std::move(buffer_), std::move(source_)));
  }
  if (buffer_.starts_with(kZstdMagic) || buffer_.starts_with(kZstdSkippableMagic)) {
    return Restart(ZstdSource(std::move(buffer_), std::move(source_)));
  }
  return absl::OkStatus();
}

absl::Status Reader::OpenSheet(const ReaderOptions& options) {
  const CsvOptions& csv = options.csv;
  if (csv.delimiter || csv.quotes || csv.decimal || !options.encoding.empty()) {
    return InvalidArgument(name(), " is a workbook, but --delimiter, --quotes, --decimal and ",
                           "--encoding are for text");
  }
  ASSIGN_OR_RETURN(auto sheet, SheetSource(std::move(buffer_), *source_, options.sheet, notes_));
  RETURN_IF_ERROR(Restart(std::move(sheet)));
  return ReadHeader(InputFormat::kXlsx, options);
}

absl::Status Reader::OpenText(const ReaderOptions& options) {
  if (!options.encoding.empty()) {
    ASSIGN_OR_RETURN(auto decoded,
                     DecodedSource(std::move(buffer_), std::move(source_), options.encoding));
    RETURN_IF_ERROR(Restart(std::move(decoded)));
  }
  while (buffer_.starts_with(kByteOrderMark)) buffer_.erase(0, kByteOrderMark.size());
  RETURN_IF_ERROR(CheckIsText(buffer_, name()));
  const InputFormat format = options.format.value_or(DetectFormat(name(), buffer_));
  if (format == InputFormat::kXlsx || !options.sheet.empty()) {
    return InvalidArgument(name(), " is not an .xlsx workbook; drop --sheet and --format xlsx");
  }
  if (format == InputFormat::kHive) {
    ASSIGN_OR_RETURN(parser_, NewHiveParser(name(), options.csv));
    return absl::OkStatus();
  }
  if (format != InputFormat::kJsonLines) return ReadHeader(format, options);
  if (options.csv != CsvOptions()) {
    return InvalidArgument(name(), " is JSON, but --header, --null, --delimiter, ",
                           "--quotes, --decimal and --skip-lines are for CSV and TSV");
  }
  parser_ = FirstCharacter(buffer_) == '[' ? NewJsonArrayParser() : NewJsonLinesParser();
  return absl::OkStatus();
}

absl::Status Reader::Restart(std::unique_ptr<Source> source) {
  source_ = std::move(source);
  buffer_.clear();
  has_more_ = true;
  return Fill(kHeadBytes);
}

absl::Status Reader::ReadHeader(InputFormat format, const ReaderOptions& options) {
  ASSIGN_OR_RETURN(CsvHeader header,
                   ReadCsvHeader(buffer_, {name(), 1}, format, options.csv, options.known_names));
  if (has_more_ && (header.body.empty() || header.names.empty())) {
    return InvalidArgument(name(), ": the header must end within the first ", kHeadBytes >> 10,
                           " KiB");
  }
  parser_ = NewCsvParser(header, options.csv);
  header_ = std::move(header.names);
  line_ = header.body_place.line;
  buffer_.erase(0, buffer_.size() - header.body.size());
  return absl::OkStatus();
}

absl::Status Reader::Fill(size_t size) {
  if (!has_more_ || buffer_.size() >= size) return absl::OkStatus();
  buffer_.reserve(size + Parser::kPadding);
  ASSIGN_OR_RETURN(has_more_, source_->Append(size - buffer_.size(), buffer_));
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Chunk>> Reader::Next() {
  size_t whole = 0;
  for (size_t size = chunk_bytes_; whole == 0; size = std::min(2 * size, kMaxRecordBytes)) {
    RETURN_IF_ERROR(Fill(size));
    if (buffer_.empty()) return std::nullopt;
    const bool is_last = !has_more_ && buffer_.size() <= size;
    whole =
        is_last ? buffer_.size() : parser_->WholeRecords(std::string_view(buffer_).substr(0, size));
    if (whole == 0 && size == kMaxRecordBytes) {
      return BadInput({name(), line_}, "the record is over ", kMaxRecordBytes >> 20,
                      " MiB, which is the limit; look for a missing line end or closing quote");
    }
  }
  Chunk chunk;
  chunk.parser_ = parser_;
  chunk.bad_records_ = bad_records_;
  chunk.file_ = name();
  chunk.first_line_ = line_;
  chunk.text_ = std::exchange(buffer_, buffer_.substr(whole));
  chunk.text_.resize(whole);
  line_ += CountLines(chunk.text_, parser_->line_end());
  if (buffer_.empty() && !has_more_) {
    RETURN_IF_ERROR(parser_->CheckEnd(chunk.text_, {name(), line_}));
  }
  chunk.text_.append(Parser::kPadding, ' ');
  return chunk;
}

}  // namespace rowloom::format
