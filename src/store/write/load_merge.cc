#include "store/write/load_merge.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "record/field_codec.h"
#include "store/cell/payload.h"

namespace rowloom::store {
namespace {

Guard GuardOf(const LoadOptions& options) {
  Guard guard{.never_written = options.mode == LoadMode::kBackfill};
  if (options.as_of.has_value()) guard.written_before = absl::ToUnixMicros(*options.as_of);
  return guard;
}

void NoteFields(std::string_view payload, std::set<int>& numbers) {
  for (PayloadFields fields(payload); fields.valid(); fields.Next()) {
    numbers.insert(fields.number());
  }
}

}  // namespace

LoadMerge::LoadMerge(std::optional<CellCursor> old_cells, std::string_view column,
                     const LoadOptions& options, Stamp stamp, bool expires, kv::Run& run)
    : cells_(std::move(old_cells)),
      column_(column),
      mode_(options.mode),
      checks_replacement_(mode_ == LoadMode::kReplace && !options.force && cells_.has_value()),
      guard_(GuardOf(options)),
      stamp_(stamp),
      expires_(expires),
      run_(run) {}

absl::Status LoadMerge::Add(RowId id, std::string_view payload, std::span<const int> cleared) {
  if (checks_replacement_) {
    NoteFields(payload, given_fields_);
    cleared_fields_.insert(cleared.begin(), cleared.end());
  }
  if (cells_.has_value()) {
    RETURN_IF_ERROR(DeleteUpTo(id));
    cells_->SkipTo(id);
    RETURN_IF_ERROR(ReadOld(id));
  }
  const auto kind = mode_ == LoadMode::kUpsert ? Mutation::Kind::kPatch : Mutation::Kind::kPut;
  return Commit(id, {kind, payload, cleared});
}

absl::Status LoadMerge::Finish(const RecordType& type) {
  if (cells_.has_value()) RETURN_IF_ERROR(DeleteUpTo(std::nullopt));
  if (checks_replacement_) RETURN_IF_ERROR(CheckReplacement(type));
  return run_.Finish();
}

absl::Status LoadMerge::ReadOld(RowId id) {
  old_.reset();
  std::optional<StoredCell> last_deleted;
  bool row_is_live = false;
  for (; cells_->valid() && cells_->id() == id; cells_->Next()) {
    StoredCell cell;
    if (!ParseCellValue(cells_->value(), cell)) return MalformedCell(id);
    row_is_live |= !cell.tombstone;
    if (cells_->column() == column_) {
      cell.payload = old_payload_.assign(cell.payload);
      old_ = cell;
    } else if (cell.tombstone && (!last_deleted || cell.write_time > last_deleted->write_time)) {
      last_deleted = cell;
    }
  }
  // A row that was deleted is deleted in the columns that were added since, too.
  if (!old_.has_value() && !row_is_live) old_ = last_deleted;
  if (checks_replacement_ && old_.has_value() && !old_->tombstone) {
    ++old_live_cells_;
    NoteFields(old_->payload, old_fields_);
  }
  return cells_->valid() ? absl::OkStatus() : cells_->status();
}

absl::Status LoadMerge::DeleteUpTo(std::optional<RowId> limit) {
  if (mode_ != LoadMode::kReplace) return absl::OkStatus();
  while (cells_->valid() && (!limit.has_value() || KeyOrder(cells_->id()) < KeyOrder(*limit))) {
    const RowId id = cells_->id();
    RETURN_IF_ERROR(ReadOld(id));
    if (old_.has_value() && !old_->tombstone) {
      RETURN_IF_ERROR(Commit(id, {.kind = Mutation::Kind::kDelete}));
    }
  }
  return cells_->valid() ? absl::OkStatus() : cells_->status();
}

absl::Status LoadMerge::Commit(RowId id, const Mutation& mutation) {
  const Outcome outcome = CommitCell(old_, mutation, guard_, stamp_, value_);
  if (outcome == Outcome::kMalformed) return MalformedCell(id);
  if (outcome == Outcome::kRefused || (outcome == Outcome::kUnchanged && !expires_)) {
    ++(outcome == Outcome::kUnchanged ? unchanged_ : refused_);
    return absl::OkStatus();
  }
  ids_.push_back(id);
  outcomes_.push_back(outcome);
  key_.clear();
  AppendCellKey(key_, id, column_);
  return run_.Add(key_, value_);
}

absl::Status LoadMerge::CheckReplacement(const RecordType& type) const {
  constexpr std::string_view kRemedy = "; if the input is complete, force the load";
  const uint64_t deleted = std::ranges::count(outcomes_, Outcome::kDeleted);
  if (deleted * 5 > old_live_cells_) {
    return FailedPrecondition("replacing column ", Quoted(column_), " would delete ", deleted,
                              " of its ", old_live_cells_, " rows, over a fifth", kRemedy);
  }
  for (const int number : old_fields_) {
    const Field* field = type.FieldByNumber(number);
    if (field == nullptr || given_fields_.contains(number)) continue;
    // Without presence, a record that has the field at its default arrives as one that clears it.
    const bool has_defaults = cleared_fields_.contains(number) && !field->repeated &&
                              !record::FieldCodec(*field).has_presence();
    if (!has_defaults) {
      return FailedPrecondition("the input has no value for field ", Quoted(field->name),
                                ", so replacing column ", Quoted(column_), " would wipe it",
                                kRemedy);
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::store
