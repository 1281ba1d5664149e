#include "index/segment_writer.h"

#include <deque>
#include <future>
#include <utility>
#include <vector>

#include "index/field_writer.h"
#include "index/inverter.h"
#include "index/stored.h"
#include "record/field_reader.h"

namespace rowloom::index {
namespace {

// The documents that one thread inverts at a time: few enough that their terms stay in its cache.
// Chunks are cut by size alone, which keeps the output the same for any number of threads.
constexpr size_t kChunkBytes = 4 << 20;
// What a document costs beyond its bytes, so that even empty ones fill a segment.
constexpr size_t kDocumentOverhead = 32;

struct Chunk {
  Doc first = 0;
  StoredBlocks stored;
  std::vector<InvertedRun> runs;  // By text field.
};

absl::StatusOr<Chunk> IndexChunk(const Schema& schema, const DocumentBatch& documents, Doc first) {
  Chunk chunk{.first = first};
  ASSIGN_OR_RETURN(chunk.stored, CompressDocuments(documents));
  for (const Field* const field : schema.text) {
    record::FieldReader reader({&field, 1});
    Inverter inverter(schema.analyzer, first);
    for (size_t i = 0; i < documents.size(); ++i) {
      RETURN_IF_ERROR(Annotate(reader.Read(documents[i].wire), "row ", documents[i].id));
      RETURN_IF_ERROR(Annotate(inverter.Add(reader.values(0)), "row ", documents[i].id));
    }
    chunk.runs.push_back(std::move(inverter).Finish());
  }
  return chunk;
}

}  // namespace

// The segment that is being written.
class SegmentWriter::Draft {
 public:
  Draft(const Schema& schema, Executor& executor, size_t chunks_in_flight, const Path& path)
      : schema_(schema),
        executor_(executor),
        chunks_in_flight_(chunks_in_flight),
        out_(path.empty() ? CheckedFileWriter() : CheckedFileWriter(path, kIndexSegmentFormat)),
        attributes_(schema.filterable),
        runs_(schema.text.size()) {}

  uint64_t document_bytes() const { return document_bytes_; }

  absl::Status Add(const Document& document) {
    RETURN_IF_ERROR(attributes_.Add(ids_.size(), document.wire));
    ids_.push_back(document.id);
    document_bytes_ += document.wire.size() + kDocumentOverhead;
    documents_.Add(document);
    if (documents_.byte_size() < kChunkBytes) return absl::OkStatus();
    SubmitChunk();
    return TakeChunks(chunks_in_flight_);
  }

  absl::StatusOr<CheckedFile> Finish() {
    if (!documents_.empty()) SubmitChunk();
    RETURN_IF_ERROR(TakeChunks(0));
    SegmentLayout layout{.documents = ids_.size(), .document_bytes = document_bytes_};
    stored_starts_.push_back({.offset = out_.size(), .doc = ids_.size()});
    layout.stored_starts = AppendAligned(out_, AsBytes<StoredBlockStart>(stored_starts_));
    layout.ids = AppendAligned(out_, AsBytes<RowId>(ids_));

    std::vector<FieldLayout> fields;
    fields.reserve(runs_.size());
    for (std::vector<InvertedRun>& runs : runs_) {
      fields.push_back(WriteField(std::exchange(runs, {}), executor_, out_));
    }
    ASSIGN_OR_RETURN(const auto attributes, std::move(attributes_).Write(ids_.size(), out_));
    layout.attributes = {attributes.offset, attributes.size};
    layout.fields = AppendAligned(out_, AsBytes<FieldLayout>(fields));
    AppendAligned(out_, AsBytes<SegmentLayout>({&layout, 1}));
    return out_.Finish();
  }

 private:
  void SubmitChunk() {
    const Doc first = ids_.size() - documents_.size();
    // The task lets go of its documents itself, because its future would keep them.
    chunks_.push_back(executor_.Submit(
        [&schema = schema_, documents = std::exchange(documents_, {}), first]() mutable {
          return IndexChunk(schema, DocumentBatch(std::move(documents)), first);
        }));
  }

  // Waits for the oldest chunks, until at most `keep` are left.
  absl::Status TakeChunks(size_t keep) {
    for (; chunks_.size() > keep; chunks_.pop_front()) {
      ASSIGN_OR_RETURN(Chunk chunk, chunks_.front().get());
      for (const StoredBlockStart& start : chunk.stored.starts) {
        stored_starts_.push_back({out_.size() + start.offset, chunk.first + start.doc});
      }
      out_.Append(chunk.stored.bytes);
      for (size_t i = 0; i < runs_.size(); ++i) runs_[i].push_back(std::move(chunk.runs[i]));
    }
    return absl::OkStatus();
  }

  const Schema& schema_;
  Executor& executor_;
  const size_t chunks_in_flight_;
  CheckedFileWriter out_;
  attribute::BlockBuilder attributes_;
  std::vector<RowId> ids_;
  uint64_t document_bytes_ = 0;
  DocumentBatch documents_;  // Not yet in a chunk.
  std::deque<std::future<absl::StatusOr<Chunk>>> chunks_;
  std::vector<StoredBlockStart> stored_starts_;
  std::vector<std::vector<InvertedRun>> runs_;  // By text field, then by chunk.
};

Path SegmentPath(const Path& folder, size_t number) { return folder / Concat("segment-", number); }

SegmentWriter::SegmentWriter(const Schema& schema, Options options)
    : schema_(schema),
      options_(std::move(options)),
      executor_(options_.threads == 1 ? 0 : options_.threads, 2 * options_.threads) {}

SegmentWriter::~SegmentWriter() = default;

absl::Status SegmentWriter::Add(const Document& document) {
  if (last_id_ >= document.id) {
    return InvalidArgument("the feed gave row ", document.id, " after row ", *last_id_,
                           ", but ids must ascend");
  }
  last_id_ = document.id;
  if (!options_.shard.Holds(document.id)) return absl::OkStatus();
  if (!schema_.KeepPinned(document.wire, pinned_)) {
    return DataLoss("row ", document.id, " is not a protobuf message");
  }
  if (draft_ == nullptr) {
    const Path path = options_.folder.empty() ? "" : SegmentPath(options_.folder, segments_.size());
    draft_ = std::make_unique<Draft>(schema_, executor_, 2 * (options_.threads - 1), path);
  }
  RETURN_IF_ERROR(draft_->Add({document.id, pinned_}));
  return draft_->document_bytes() < options_.segment_bytes ? absl::OkStatus() : FinishDraft();
}

absl::Status SegmentWriter::Add(const DocumentBatch& batch) {
  for (size_t i = 0; i < batch.size(); ++i) RETURN_IF_ERROR(Add(batch[i]));
  return absl::OkStatus();
}

absl::Status SegmentWriter::FinishDraft() {
  ASSIGN_OR_RETURN(CheckedFile file, std::exchange(draft_, nullptr)->Finish());
  ASSIGN_OR_RETURN(auto segment, Segment::Open(std::move(file), schema_.text.size()));
  segments_.push_back(std::move(segment));
  return absl::OkStatus();
}

absl::StatusOr<Segments> SegmentWriter::Finish() {
  if (draft_ != nullptr) RETURN_IF_ERROR(FinishDraft());
  return std::move(segments_);
}

}  // namespace rowloom::index
