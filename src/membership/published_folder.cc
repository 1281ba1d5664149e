#include "membership/published_folder.h"

#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "rule/rule.h"

namespace rowloom::membership {
namespace {

// A name is also that of a folder.
constexpr size_t kMaxNameBytes = 200;
constexpr std::string_view kNumberPrefix = "tag_";

std::string TableFolderName(uint64_t identity) {
  return Concat(absl::Hex(identity, absl::kZeroPad16));
}

}  // namespace

absl::Status CheckCrowdName(std::string_view name) {
  if (name.size() <= kMaxNameBytes && rule::IsCrowdName(name)) return absl::OkStatus();
  return InvalidArgument(Quoted(name), " cannot be the name of a crowd; use up to ", kMaxNameBytes,
                         " bytes of letters, digits, _ and $, with no digit first, and neither ",
                         "true nor false");
}

CrowdInfo Entry::info() const {
  return {.name = description().name,
          .number = settings.number,
          .version = description().version,
          .size = file.size(),
          .rollout_percent = Rollout::PercentOf(settings.admitted_buckets),
          .live = origin().live,
          .rule = origin().rule,
          .position = origin().position};
}

VersionedFolder PublishedFolder::Versions(std::string_view name) const {
  return VersionedFolder(NamedPath() / name);
}

Path PublishedFolder::NumberPath(uint64_t number) const {
  return path_ / "numbered" / Concat(number);
}

Path PublishedFolder::DictionaryPath(uint64_t table_identity) const {
  return path_ / "dictionaries" / TableFolderName(table_identity);
}

Path PublishedFolder::LivePath(uint64_t table_identity) const {
  return path_ / "live" / TableFolderName(table_identity);
}

absl::StatusOr<Settings> PublishedFolder::ParseSettings(std::string_view name,
                                                        const VersionedFolder::State& state) const {
  if (const std::optional<Settings> settings = Settings::Parse(state.settings)) return *settings;
  return DataLoss(Versions(name).path().string(), " is damaged: its settings are malformed");
}

absl::StatusOr<Entry> PublishedFolder::Read(std::string_view name) const {
  if (!CheckCrowdName(name).ok()) return Unknown(name);
  std::optional<Entry> entry;
  const absl::Status opened = Versions(name).OpenCurrent(
      [&](const Path& version, const VersionedFolder::State& state) -> absl::Status {
        ASSIGN_OR_RETURN(const Settings settings, ParseSettings(name, state));
        ASSIGN_OR_RETURN(CrowdFile file, CrowdFile::Open(FilePath(version)));
        if (file.description().name != name || file.description().version != state.current) {
          return file.Damaged("it belongs to another crowd or version");
        }
        entry = Entry{settings, std::move(file)};
        return absl::OkStatus();
      });
  if (absl::IsNotFound(opened)) return Unknown(name);
  RETURN_IF_ERROR(opened);
  return *std::move(entry);
}

absl::StatusOr<std::string> PublishedFolder::Resolve(const std::string& identifier) const {
  uint64_t number = 0;
  if (!identifier.starts_with(kNumberPrefix) ||
      !absl::SimpleAtoi(identifier.substr(kNumberPrefix.size()), &number) ||
      !Exists(NumberPath(number)) || !absl::IsNotFound(Versions(identifier).ReadState().status())) {
    return identifier;
  }
  ASSIGN_OR_RETURN(std::string name, ReadCheckedFile(NumberPath(number), kCrowdNumberFormat));
  // A first save that crashed leaves a number that its crowd never got.
  const absl::StatusOr<Entry> entry = Read(name);
  if (absl::IsNotFound(entry.status())) return identifier;
  RETURN_IF_ERROR(entry.status());
  return entry->settings.number == number ? name : identifier;
}

absl::Status PublishedFolder::Unknown(std::string_view name) const {
  std::vector<std::string> known = ListFolder(NamedPath()).value_or(std::vector<std::string>());
  std::erase(known, name);
  return NotFound("there is no crowd ", Quoted(name), Suggest(name, known));
}

}  // namespace rowloom::membership
