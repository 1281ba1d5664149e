// The pipeline behind an import.
//
//   caller:   read, cut --+        +-- note keys, hold --+         +-- add to the load
//   workers:              +-parse--+                     +-encode--+
//
// Records are held only if they extend the table's type, whose new fields depend on all the input.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/executor.h"
#include "format/encoder.h"
#include "format/reader.h"
#include "ingest/batch_queue.h"
#include "ingest/reject_file.h"
#include "rowloom/import.h"
#include "store/bulk_load.h"

namespace rowloom::ingest {

struct Budget {
  size_t chunk_bytes = format::ReaderOptions().chunk_bytes;
  size_t held_bytes = size_t{64} << 20;
};

// For one thread. Dropping it before Commit changes nothing.
class Importer {
 public:
  static absl::StatusOr<std::unique_ptr<Importer>> Begin(const Database& database,
                                                         std::string_view table,
                                                         const ImportOptions& options,
                                                         const Budget& budget = {});

  absl::Status Read(std::unique_ptr<format::Source> source);
  absl::StatusOr<ImportReport> Commit();

 private:
  struct Parsing {
    std::string file;
    std::future<absl::StatusOr<format::ParsedBatch>> batch;
  };

  Importer(store::BulkLoad load, format::Destination destination, const ImportOptions& options,
           const Budget& budget);

  // Each takes the oldest result of its stage, and hands it to the next.
  absl::Status TakeParsed();
  absl::Status TakeEncoded();

  absl::Status Hold(Batch batch);
  absl::Status StartEncoding(Batch batch);
  // The destination with a field for every key so far.
  absl::StatusOr<format::Destination> Extended() const;
  absl::Status CheckTextFields(const RecordType& type) const;
  absl::Status CheckRejects() const;

  store::BulkLoad load_;
  std::shared_ptr<const format::Destination> destination_;
  format::ReaderOptions reader_options_;
  std::vector<std::string> text_fields_;
  ProgressCallback progress_;

  std::vector<std::string> notes_;
  format::Keys keys_;
  BatchQueue held_;
  RejectFile rejects_;
  bool deletes_rejected_;  // A replace that is not forced.
  std::set<int> column_fields_;
  uint64_t parsed_ = 0;
  uint64_t added_ = 0;
  std::string_view adding_stage_ = "reading";

  const size_t window_;  // Tasks under way in each stage.
  std::deque<Parsing> parsing_;
  std::deque<std::future<absl::StatusOr<format::EncodedBatch>>> encoding_;
  Executor workers_;  // Last, so that its tasks end before the load's scratch folder goes.
};

}  // namespace rowloom::ingest
