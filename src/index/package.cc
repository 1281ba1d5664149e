#include "index/package.h"

#include <optional>

#include "base/versioned_folder.h"
#include "index/segment_writer.h"
#include "rowloom/index.pb.h"

namespace rowloom::index {
namespace {

Path ManifestPath(const Path& version) { return version / "MANIFEST"; }

template <typename Repeated>
std::vector<std::string> ToVector(const Repeated& strings) {
  return {strings.begin(), strings.end()};
}

absl::StatusOr<Schema> ReadSchema(const Manifest& manifest) {
  if (manifest.analyzer() > static_cast<uint32_t>(Analyzer::kEnglish)) {
    return FailedPrecondition("the package has an analyzer that this release lacks");
  }
  ASSIGN_OR_RETURN(const RecordType type,
                   RecordType::FromDescriptorSet(manifest.descriptor_set(), manifest.message()));
  Fields fields;
  for (const std::string& name : manifest.fields()) {
    ASSIGN_OR_RETURN(fields.emplace_back(), type.FindField(name));
  }
  return Schema::Make(type, fields, ToVector(manifest.text()),
                      static_cast<Analyzer>(manifest.analyzer()));
}

absl::StatusOr<Package> OpenVersion(const Path& version) {
  ASSIGN_OR_RETURN(const std::string bytes,
                   ReadCheckedFile(ManifestPath(version), kIndexManifestFormat));
  Manifest manifest;
  if (!manifest.ParseFromString(bytes)) {
    return DataLoss(ManifestPath(version).string(), " is damaged: it does not parse");
  }
  ASSIGN_OR_RETURN(Schema schema, ReadSchema(manifest));
  Package package{.source = {.table_identity = manifest.table_identity(),
                             .table = manifest.table(),
                             .columns = ToVector(manifest.columns()),
                             .filter = manifest.filter()},
                  .schema = std::move(schema),
                  .shard = {manifest.shard_index(), manifest.shard_count()},
                  .position = {manifest.epoch(), manifest.sequence()}};
  for (const uint64_t checksum : manifest.segment_checksums()) {
    ASSIGN_OR_RETURN(
        CheckedFile file,
        CheckedFile::Open(SegmentPath(version, package.segments.size()), kIndexSegmentFormat));
    if (file.checksum() != checksum) return file.Damaged("it is not the file that was built");
    ASSIGN_OR_RETURN(package.segments.emplace_back(),
                     Segment::Open(std::move(file), package.schema.text.size()));
  }
  return package;
}

}  // namespace

absl::StatusOr<Package> Package::Open(const Path& folder) {
  std::optional<Package> package;
  const absl::Status opened = VersionedFolder(folder).OpenCurrent(
      [&](const Path& version, const VersionedFolder::State&) -> absl::Status {
        absl::StatusOr<Package> found = OpenVersion(version);
        if (found.ok()) package = std::move(*found);
        // Beside a manifest, a missing file is damage, and not the lack of a package.
        const bool incomplete = absl::IsNotFound(found.status()) && IsAt(version);
        return incomplete ? DataLoss(found.status().message()) : found.status();
      });
  RETURN_IF_ERROR(absl::IsNotFound(opened)
                      ? Annotate(opened, "there is no search package in ", folder.string())
                      : opened);
  return *std::move(package);
}

bool Package::IsAt(const Path& version) { return Exists(ManifestPath(version)); }

absl::Status Package::WriteManifest(const Path& version) const {
  Manifest manifest;
  manifest.set_table_identity(source.table_identity);
  manifest.set_table(source.table);
  for (const std::string& column : source.columns) manifest.add_columns(column);
  manifest.set_filter(source.filter);
  manifest.set_epoch(position.epoch);
  manifest.set_sequence(position.sequence);
  manifest.set_descriptor_set(schema.type.DescriptorSet());
  manifest.set_message(std::string(schema.type.name()));
  for (const Field* const field : schema.fields) manifest.add_fields(field->name);
  for (const Field* const field : schema.text) manifest.add_text(field->name);
  manifest.set_analyzer(static_cast<uint32_t>(schema.analyzer));
  manifest.set_shard_index(shard.index);
  manifest.set_shard_count(shard.count);
  for (const auto& segment : segments) manifest.add_segment_checksums(segment->file().checksum());
  return WriteCheckedFile(ManifestPath(version), kIndexManifestFormat,
                          manifest.SerializeAsString());
}

IndexInfo Package::Info() const {
  return {.source = source,
          .text = NamesOf(schema.text),
          .filterable = NamesOf(schema.filterable),
          .analyzer = schema.analyzer,
          .shard = shard,
          .position = position};
}

}  // namespace rowloom::index
