#include "ingest/batch_queue.h"

#include "base/checked_file.h"

namespace rowloom::ingest {

absl::StatusOr<format::EncodedBatch> Batch::Encode(const format::Destination& destination) const {
  if (spill.empty()) return format::Encode(destination, tape, file, first_number);
  ASSIGN_OR_RETURN(const CheckedFile spilled, CheckedFile::Open(spill, kImportTapeFormat));
  RETURN_IF_ERROR(RemoveAll(spill));
  ASSIGN_OR_RETURN(const std::string_view spilled_tape, spilled.ReadAll());
  return format::Encode(destination, spilled_tape, file, first_number);
}

absl::Status BatchQueue::Push(Batch batch) {
  // The first stays in memory, so that front() can be encoded more than once.
  if (empty() || batch.tape.capacity() <= room_) {
    room_ -= std::min(room_, batch.tape.capacity());
  } else {
    batch.spill = folder_ / Concat("tape-", batch.first_number);
    CheckedFileWriter writer(batch.spill, kImportTapeFormat);
    writer.Append(batch.tape);
    RETURN_IF_ERROR(writer.Finish(CheckedFileWriter::Lifetime::kScratch).status());
    std::string().swap(batch.tape);
  }
  batches_.push_back(std::move(batch));
  return absl::OkStatus();
}

Batch BatchQueue::Pop() {
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  return batch;
}

}  // namespace rowloom::ingest
