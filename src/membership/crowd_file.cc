#include "membership/crowd_file.h"

#include <utility>

#include "rowloom/crowd.pb.h"

namespace rowloom::membership {
namespace {

struct Trailer {
  uint64_t members_start;
  uint64_t members_end;
};

StoredVersion ToStored(const Description& description) {
  const Origin& origin = description.origin;
  StoredVersion stored;
  stored.set_name(description.name);
  stored.set_version(description.version);
  stored.set_stamp(description.stamp);
  stored.set_dictionary(description.dictionary);
  stored.set_rule(origin.rule);
  stored.set_live(origin.live);
  stored.set_epoch(origin.position.epoch);
  stored.set_sequence(origin.position.sequence);
  stored.set_table_identity(origin.view.table_identity);
  stored.set_table(origin.view.table);
  for (const std::string& column : origin.view.columns) stored.add_columns(column);
  stored.set_filter(origin.view.filter);
  for (const std::string& input : origin.inputs) stored.add_inputs(input);
  stored.set_inputs_stamp(origin.inputs_stamp);
  return stored;
}

Description FromStored(const StoredVersion& stored) {
  return {.name = stored.name(),
          .version = stored.version(),
          .stamp = stored.stamp(),
          .dictionary = stored.dictionary(),
          .origin = {.view = {.table_identity = stored.table_identity(),
                              .table = stored.table(),
                              .columns = {stored.columns().begin(), stored.columns().end()},
                              .filter = stored.filter()},
                     .rule = stored.rule(),
                     .live = stored.live(),
                     .position = {.epoch = stored.epoch(), .sequence = stored.sequence()},
                     .inputs = {stored.inputs().begin(), stored.inputs().end()},
                     .inputs_stamp = stored.inputs_stamp()}};
}

}  // namespace

std::optional<Settings> Settings::Parse(const std::string& bytes) {
  StoredSettings stored;
  if (!stored.ParseFromString(bytes) || stored.number() == 0) return std::nullopt;
  return Settings{.number = stored.number(), .admitted_buckets = stored.admitted_buckets()};
}

std::string Settings::Serialize() const {
  StoredSettings stored;
  stored.set_number(number);
  stored.set_admitted_buckets(admitted_buckets);
  return stored.SerializeAsString();
}

uint64_t MemberBits::ContainsEach(std::span<const uint32_t> ordinals) const {
  uint64_t found = 0;
  if (!words_.empty()) {
    for (size_t i = 0; i < ordinals.size(); ++i) found |= DenseBit(ordinals[i]) << i;
    return found;
  }
  for (const uint32_t ordinal : ordinals) sparse_.Prefetch(ordinal);
  for (size_t i = 0; i < ordinals.size(); ++i)
    found |= uint64_t{sparse_.Contains(ordinals[i])} << i;
  return found;
}

bitmap::Bitset MemberBits::ToBitset(size_t size) const {
  return words_.empty() ? sparse_.ToBitset(size) : bitmap::Bitset::FromWords(words_, size);
}

absl::StatusOr<CrowdFile> CrowdFile::Open(const Path& path) {
  const absl::StatusOr<CheckedFile> file = CheckedFile::Open(path, kCrowdFormat);
  if (absl::IsNotFound(file.status())) return DataLoss(path.string(), " is missing");
  RETURN_IF_ERROR(file.status());
  return Parse(*file);
}

absl::StatusOr<CrowdFile> CrowdFile::Parse(const CheckedFile& file) {
  // In a file that makes no sense these offsets wrap around, and the reads refuse them.
  const uint64_t trailer_start = file.size() - sizeof(Trailer);
  ASSIGN_OR_RETURN(std::string_view bytes, file.Read(trailer_start, sizeof(Trailer)));
  const auto [start, end] = LoadFixed<Trailer>(bytes.data());
  ASSIGN_OR_RETURN(bytes, file.Read(end, trailer_start - end));
  StoredVersion stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return file.Damaged("its description is malformed");
  }
  CrowdFile crowd;
  crowd.description_ = FromStored(stored);
  crowd.size_ = stored.size();
  crowd.ordinals_ = stored.ordinals();
  crowd.dense_ = stored.dense();
  ASSIGN_OR_RETURN(crowd.members_, file.Slice(start, end - start));
  return crowd;
}

absl::StatusOr<CrowdFile> CrowdFile::Write(const Path& path, const Description& description,
                                           const bitmap::Bitset& members) {
  StoredVersion stored = ToStored(description);
  stored.set_ordinals(static_cast<uint32_t>(members.size()));
  stored.set_size(members.Count());
  stored.set_dense(stored.size() > 0 && members.words().size() <= stored.size());

  CheckedFileWriter out(path, kCrowdFormat);
  Trailer trailer{};
  if (stored.dense()) {
    out.Append(AsBytes(members.words()));
  } else {
    trailer.members_start = bitmap::Roaring::Write(members.ToVector(), out);
  }
  trailer.members_end = out.size();
  std::string tail = stored.SerializeAsString();
  AppendFixed(tail, trailer);
  out.Append(tail);
  ASSIGN_OR_RETURN(const CheckedFile file, out.Finish());
  return Parse(file);
}

absl::StatusOr<MemberBits> CrowdFile::ReadMembers() const {
  MemberBits bits;
  if (dense_) {
    ASSIGN_OR_RETURN(bits.words_, members_.ReadArray<uint64_t>(0, bitmap::WordsFor(ordinals_)));
    return bits;
  }
  ASSIGN_OR_RETURN(const std::string_view bytes, members_.ReadAll());
  std::optional<bitmap::Roaring> sparse = bitmap::Roaring::Parse(bytes);
  if (!sparse || sparse->size() != size_) return Damaged("its bitmap is malformed");
  bits.sparse_ = *std::move(sparse);
  return bits;
}

}  // namespace rowloom::membership
