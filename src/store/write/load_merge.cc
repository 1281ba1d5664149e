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

LoadMerge::LoadMerge(std::optional<CellCursor> old_cells, std::span<const ColumnSchema> columns,
                     const LoadOptions& options, Stamp stamp, kv::Run& run)
    : cells_(std::move(old_cells)),
      subject_(columns.size() == 1 ? "column " + Quoted(columns[0].name) : "the table"),
      mode_(options.mode),
      checks_replacement_(mode_ == LoadMode::kReplace && !options.force && cells_.has_value()),
      guard_(GuardOf(options)),
      stamp_(stamp),
      run_(run) {
  for (const ColumnSchema& column : columns) {
    targets_.push_back({.column = &column, .index = static_cast<uint16_t>(targets_.size())});
  }
  std::ranges::sort(targets_, {}, [](const Target& target) { return target.column->name; });
}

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
  const size_t written_before = written_.size();
  row_was_refused_ = false;
  for (const Target& target : targets_) {
    const std::optional<std::string_view> part = PartFor(target, payload, cleared);
    if (part.has_value()) RETURN_IF_ERROR(Commit(id, target, {kind, *part, cleared}));
  }
  if (written_.size() == written_before) ++(row_was_refused_ ? refused_ : unchanged_);
  return absl::OkStatus();
}

std::optional<std::string_view> LoadMerge::PartFor(const Target& target, std::string_view payload,
                                                   std::span<const int> cleared) {
  if (targets_.size() == 1) return payload;
  const auto holds = [&](int number) { return target.column->Holds(number); };
  part_.clear();
  for (PayloadFields fields(payload); fields.valid(); fields.Next()) {
    if (holds(fields.number())) part_.append(fields.bytes());
  }
  const bool wanted = target.index == 0 || !part_.empty() || std::ranges::any_of(cleared, holds) ||
                      (mode_ == LoadMode::kReplace && target.was_live());
  return wanted ? std::optional<std::string_view>(part_) : std::nullopt;
}

absl::Status LoadMerge::Finish(const RecordType& type) {
  if (cells_.has_value()) RETURN_IF_ERROR(DeleteUpTo(std::nullopt));
  if (checks_replacement_) RETURN_IF_ERROR(CheckReplacement(type));
  return run_.Finish();
}

absl::Status LoadMerge::ReadOld(RowId id) {
  for (Target& target : targets_) target.old.reset();
  std::optional<StoredCell> last_deleted;
  bool row_is_live = false;
  for (; cells_->valid() && cells_->id() == id; cells_->Next()) {
    StoredCell cell;
    if (!ParseCellValue(cells_->value(), cell)) return MalformedCell(id);
    row_is_live |= !cell.tombstone;
    if (cell.tombstone && (!last_deleted || cell.write_time > last_deleted->write_time)) {
      last_deleted = {.version = cell.version, .write_time = cell.write_time, .tombstone = true};
    }
    for (Target& target : targets_) {
      if (target.column->name != cells_->column()) continue;
      cell.payload = target.old_payload.assign(cell.payload);
      target.old = cell;
    }
  }
  for (Target& target : targets_) {
    // A row that was deleted is deleted in the columns that were added since, too.
    if (!target.old.has_value() && !row_is_live) target.old = last_deleted;
    if (!checks_replacement_ || !target.was_live()) continue;
    old_rows_ += target.index == 0 ? 1 : 0;
    NoteFields(target.old->payload, old_fields_);
  }
  return cells_->valid() ? absl::OkStatus() : cells_->status();
}

absl::Status LoadMerge::DeleteUpTo(std::optional<RowId> limit) {
  if (mode_ != LoadMode::kReplace) return absl::OkStatus();
  while (cells_->valid() && (!limit.has_value() || KeyOrder(cells_->id()) < KeyOrder(*limit))) {
    const RowId id = cells_->id();
    RETURN_IF_ERROR(ReadOld(id));
    row_was_refused_ = false;
    const size_t written_before = written_.size();
    for (const Target& target : targets_) {
      if (target.was_live()) RETURN_IF_ERROR(Commit(id, target, {.kind = Mutation::Kind::kDelete}));
    }
    if (row_was_refused_ && written_.size() == written_before) ++refused_;
  }
  return cells_->valid() ? absl::OkStatus() : cells_->status();
}

absl::Status LoadMerge::Commit(RowId id, const Target& target, const Mutation& mutation) {
  const Outcome outcome = CommitCell(target.old, mutation, guard_, stamp_, value_);
  if (outcome == Outcome::kMalformed) return MalformedCell(id);
  row_was_refused_ |= outcome == Outcome::kRefused;
  if (outcome == Outcome::kRefused ||
      (outcome == Outcome::kUnchanged && target.column->expire_after == 0)) {
    return absl::OkStatus();
  }
  deleted_rows_ += outcome == Outcome::kDeleted && target.index == 0 ? 1 : 0;
  written_.push_back({id, target.index, outcome});
  key_.clear();
  AppendCellKey(key_, id, target.column->name);
  return run_.Add(key_, value_);
}

absl::Status LoadMerge::CheckReplacement(const RecordType& type) const {
  constexpr std::string_view kRemedy = "; if the input is complete, force the load";
  if (deleted_rows_ * 5 > old_rows_) {
    return FailedPrecondition("replacing ", subject_, " would delete ", deleted_rows_, " of its ",
                              old_rows_, " rows, over a fifth", kRemedy);
  }
  for (const int number : old_fields_) {
    const Field* field = type.FieldByNumber(number);
    if (field == nullptr || given_fields_.contains(number)) continue;
    // Without presence, a record that has the field at its default arrives as one that clears it.
    const bool has_defaults = cleared_fields_.contains(number) && !field->repeated &&
                              !record::FieldCodec(*field).has_presence();
    if (!has_defaults) {
      return FailedPrecondition("the input has no value for field ", Quoted(field->name),
                                ", so replacing ", subject_, " would wipe it", kRemedy);
    }
  }
  return absl::OkStatus();
}

}  // namespace rowloom::store
