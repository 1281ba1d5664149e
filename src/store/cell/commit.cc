#include "store/cell/commit.h"

#include <algorithm>

#include "store/cell/payload.h"

namespace rowloom::store {
namespace {

constexpr size_t kUsualMetadataSize = 24;

bool Admits(const Guard& guard, const std::optional<StoredCell>& old) {
  const bool live = old.has_value() && !old->tombstone;
  if (guard.absent && live) return false;
  if (guard.never_written && old.has_value()) return false;
  if (guard.version.has_value() && !(live && old->version == guard.version)) return false;
  if (guard.payload.has_value() && !(live && old->payload == guard.payload)) return false;
  if (IsSuperseded(guard, old)) return false;
  return !guard.written_before.has_value() || !old.has_value() ||
         old->write_time < *guard.written_before;
}

// Both payloads ascend by field number, and so does the result.
bool AppendPatched(std::string_view payload, const Mutation& patch, std::string& out) {
  PayloadFields old(payload);
  PayloadFields fresh(patch.payload);
  int replaced = 0;
  while (old.valid() || fresh.valid()) {
    if (fresh.valid() && (!old.valid() || fresh.number() <= old.number())) {
      replaced = fresh.number();
      out.append(fresh.bytes());
      fresh.Next();
      continue;
    }
    if (old.number() != replaced && std::ranges::count(patch.cleared, old.number()) == 0) {
      out.append(old.bytes());
    }
    old.Next();
  }
  return !old.malformed() && !fresh.malformed();
}

}  // namespace

Outcome CommitCell(const std::optional<StoredCell>& old, const Mutation& mutation,
                   const Guard& guard, const Stamp& stamp, std::string& value) {
  if (!Admits(guard, old)) return Outcome::kRefused;
  const bool was_live = old.has_value() && !old->tombstone;
  value.clear();
  if (mutation.kind == Mutation::Kind::kPurge) {
    return was_live ? Outcome::kDeleted : Outcome::kUnchanged;
  }

  StoredCell cell{.version = stamp.version,
                  .source_version = guard.source_version,
                  .write_time = stamp.write_time,
                  .tombstone = mutation.kind == Mutation::Kind::kDelete,
                  .payload = mutation.payload};
  if (old.has_value() && !cell.source_version) cell.source_version = old->source_version;
  std::string patched;
  if (mutation.kind == Mutation::Kind::kPatch && was_live) {
    patched.reserve(old->payload.size() + mutation.payload.size());
    if (!AppendPatched(old->payload, mutation, patched)) return Outcome::kMalformed;
    cell.payload = patched;
  }

  Outcome outcome = Outcome::kUnchanged;
  if (cell.tombstone) {
    if (was_live) outcome = Outcome::kDeleted;
  } else if (!was_live) {
    outcome = Outcome::kAdded;
  } else if (cell.payload != old->payload) {
    outcome = Outcome::kChanged;
  }
  if (outcome == Outcome::kUnchanged) cell.version = old.has_value() ? old->version : 0;
  value.reserve(cell.payload.size() + kUsualMetadataSize);
  AppendCellValue(value, cell);
  return outcome;
}

}  // namespace rowloom::store
