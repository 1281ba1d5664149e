#include "rowloom/rows.h"

#include <algorithm>

#include "base/status.h"
#include "store/access.h"
#include "store/write/writer.h"

namespace rowloom {
namespace {

using store::KeyOrder;
using store::RowReader;
using store::StoredCell;

absl::StatusOr<Position> Commit(const store::Binding& binding, const store::CellWrites& writes) {
  ASSIGN_OR_RETURN(const store::Writer::Written written, binding.store->writer().Write(writes));
  return written.position;
}

}  // namespace

const RecordType& RowsHandle::type() const { return binding_->type(); }

absl::Status RowsHandle::Read(std::span<const RowId> ids, const ReadOptions& options,
                              Place place) const {
  ASSIGN_OR_RETURN(const auto state, binding_->StateOf(options.snapshot));
  return binding_->reader.Read(*state, ids, [&](size_t i, const StoredCell& first, auto& wire) {
    return store::ParseRow(ids[i], wire, place(i, {first.version, first.source_version}));
  });
}

absl::StatusOr<CellVersions> RowsHandle::Read(RowId id, const ReadOptions& options,
                                              google::protobuf::Message& row) const {
  std::optional<CellVersions> found;
  RETURN_IF_ERROR(Read({&id, 1}, options, [&](size_t /*i*/, const CellVersions& versions) -> auto& {
    found = versions;
    return row;
  }));
  if (!found.has_value()) return binding_->NoSuchRow(id);
  return *found;
}

absl::StatusOr<absl::Cord> RowsHandle::GetBytes(RowId id, const ReadOptions& options) const {
  ASSIGN_OR_RETURN(const auto state, binding_->StateOf(options.snapshot));
  std::optional<absl::Cord> bytes;
  RETURN_IF_ERROR(binding_->reader.Read(*state, {&id, 1}, [&](size_t, const auto&, auto& wire) {
    bytes.emplace(std::move(wire));
    return absl::OkStatus();
  }));
  if (!bytes.has_value()) return binding_->NoSuchRow(id);
  return *std::move(bytes);
}

absl::Status RowsHandle::ScanBytes(absl::FunctionRef<bool(RowId, std::string_view)> visit,
                                   const ScanOptions& options) const {
  ASSIGN_OR_RETURN(const auto state, binding_->StateOf(options.snapshot));
  RowReader::Scanner rows(binding_->reader, *state, options.first, options.last);
  while (true) {
    ASSIGN_OR_RETURN(const bool found, rows.Next());
    if (!found || !visit(rows.id(), rows.wire())) return absl::OkStatus();
  }
}

absl::Status RowsHandle::ReadEach(const ScanOptions& options, google::protobuf::Message& row,
                                  absl::FunctionRef<bool(RowId)> visit) const {
  absl::Status parsed;
  const auto parse_and_visit = [&](RowId id, std::string_view wire) {
    parsed = store::ParseRow(id, wire, row);
    return parsed.ok() && visit(id);
  };
  RETURN_IF_ERROR(ScanBytes(parse_and_visit, options));
  return parsed;
}

absl::StatusOr<std::vector<ScanOptions>> RowsHandle::Split(int parts,
                                                           const ScanOptions& options) const {
  constexpr int kMostParts = 65536;
  if (parts < 1 || parts > kMostParts) {
    return InvalidArgument("a scan splits into 1 to ", kMostParts, " parts, not ", parts);
  }
  RETURN_IF_ERROR(binding_->StateOf(options.snapshot).status());
  const auto weigh_up_to = [&](uint64_t last) {
    return binding_->store->engine().Weigh(
        *binding_->reader.schema().home->space,
        store::RowRange(options.first, static_cast<RowId>(last)));
  };
  ScanOptions rest = options;
  if (!rest.snapshot.has_value()) rest.snapshot = store::Access::MakeSnapshot(binding_->store);
  const uint64_t end = KeyOrder(options.last);
  const uint64_t total = KeyOrder(options.first) < end ? weigh_up_to(end) : 0;

  std::vector<ScanOptions> scans;
  for (int part = 1; part < parts && total > 0; ++part) {
    // The first id at which this part and those before it have their share.
    uint64_t low = KeyOrder(rest.first);
    for (uint64_t high = end; low < high;) {
      const uint64_t middle = low + (high - low) / 2;
      if (weigh_up_to(middle) * parts < total * part) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == end) break;
    scans.push_back({rest.snapshot, rest.first, static_cast<RowId>(low)});
    rest.first = static_cast<RowId>(low + 1);
  }
  scans.push_back(std::move(rest));
  return scans;
}

absl::StatusOr<Position> WritesHandle::Write(RowId id, const google::protobuf::Message& row,
                                             const std::vector<std::string>* mask,
                                             const WriteOptions& options) const {
  store::CellWrites writes;
  RETURN_IF_ERROR(binding()->Prepare(id, &row, mask, options, writes));
  return Commit(*binding(), writes);
}

absl::StatusOr<Position> WritesHandle::Delete(std::span<const RowId> ids,
                                              const WriteOptions& options) const {
  store::CellWrites writes;
  writes.reserve(ids.size());
  for (const RowId id : store::Distinct(ids)) {
    RETURN_IF_ERROR(binding()->Prepare(id, nullptr, nullptr, options, writes));
  }
  return Commit(*binding(), writes);
}

}  // namespace rowloom
