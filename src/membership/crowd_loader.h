#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "bitmap/id_dictionary.h"
#include "membership/crowd_file.h"
#include "membership/published_folder.h"
#include "membership/rollout.h"

namespace rowloom::membership {

// A version of a crowd, checked in full and ready for look-ups. Immutable.
struct Crowd {
  // A bit for each of the dictionary's ordinals.
  bitmap::Bitset ToBitset() const { return members.ToBitset(dictionary.size()); }

  MemberBits members;
  Rollout rollout;
  bitmap::IdDictionary dictionary;
  Entry entry;
};

// Loads crowds, and shares whatever is in memory already. Thread-safe.
class CrowdLoader {
 public:
  explicit CrowdLoader(PublishedFolder folder) : folder_(std::move(folder)) {}

  const PublishedFolder& folder() const { return folder_; }

  // The current version. While a caller holds it and it stays current, this is the same object.
  absl::StatusOr<std::shared_ptr<const Crowd>> Load(std::string_view name);

 private:
  absl::StatusOr<bitmap::IdDictionary> DictionaryOf(const CrowdFile& file);

  const PublishedFolder folder_;

  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const Crowd>, std::less<>> crowds_;  // Guarded by mutex_.
  std::map<uint64_t, bitmap::IdDictionary> dictionaries_;  // By table. Guarded by mutex_.
};

}  // namespace rowloom::membership
