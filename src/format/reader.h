// Cutting one input into chunks of whole records, which any thread can then parse.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "format/parser.h"
#include "format/source.h"
#include "rowloom/input_format.h"

namespace rowloom::format {

class Chunk {
 public:
  absl::StatusOr<ParsedBatch> Parse() const;

 private:
  friend class Reader;

  std::shared_ptr<const Parser> parser_;
  BadRecords bad_records_ = BadRecords::kRefuse;
  std::string file_;
  uint64_t first_line_ = 1;
  std::string text_;  // Followed by the parser's padding.
};

struct ReaderOptions {
  // If empty, the source's extension decides, or else its first character.
  std::optional<InputFormat> format;
  std::string encoding;  // If empty, UTF-8.
  std::string sheet;
  CsvOptions csv;
  // A header's name that differs from one of these only in letter case becomes that one.
  std::vector<std::string> known_names;
  BadRecords bad_records = BadRecords::kRefuse;
  size_t chunk_bytes = size_t{512} << 10;
};

class Reader {
 public:
  // Recognises gzip and zstd, and reads the header if the format has one.
  static absl::StatusOr<Reader> Open(std::unique_ptr<Source> source, const ReaderOptions& options);

  const std::string& name() const { return source_->name(); }
  // The names in its header, if it has one.
  const std::vector<std::string>& header() const { return header_; }

  // What may surprise the user, a sentence each.
  const std::vector<std::string>& notes() const { return notes_; }

  // nullopt at the end.
  absl::StatusOr<std::optional<Chunk>> Next();

 private:
  Reader(std::unique_ptr<Source> source, const ReaderOptions& options)
      : source_(std::move(source)),
        bad_records_(options.bad_records),
        chunk_bytes_(options.chunk_bytes) {}

  absl::Status Decompress();
  absl::Status OpenSheet(const ReaderOptions& options);
  absl::Status OpenText(const ReaderOptions& options);
  absl::Status Restart(std::unique_ptr<Source> source);
  absl::Status ReadHeader(InputFormat format, const ReaderOptions& options);
  absl::Status Fill(size_t size);

  std::unique_ptr<Source> source_;
  BadRecords bad_records_;
  size_t chunk_bytes_;
  std::shared_ptr<const Parser> parser_;
  std::vector<std::string> header_;
  std::vector<std::string> notes_;
  std::string buffer_;  // Read, but in no chunk yet.
  uint64_t line_ = 1;   // Where the buffer starts.
  bool has_more_ = true;
};

}  // namespace rowloom::format
