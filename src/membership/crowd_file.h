// The file of one version of a crowd.
//
//   the members | a StoredVersion | where the members start (8) | where they end (8)
//
// The members are ordinals of the table's id dictionary. They are stored as a plain bitset, which a
// check reads with one load, unless that would take more room than the ids themselves. Then they
// are a portable Roaring bitmap.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/checked_file.h"
#include "bitmap/bitset.h"
#include "bitmap/roaring.h"
#include "membership/rollout.h"
#include "rowloom/feed.h"
#include "rowloom/position.h"

namespace rowloom::membership {

// What belongs to a crowd and outlasts its versions.
struct Settings {
  static std::optional<Settings> Parse(const std::string& bytes);
  std::string Serialize() const;

  friend bool operator==(const Settings&, const Settings&) = default;

  uint64_t number = 0;
  uint32_t admitted_buckets = Rollout::kBuckets;
};

// How a version's members came about.
struct Origin {
  FeedSource view;
  std::string rule;
  bool live = false;
  Position position;
  std::vector<std::string> inputs;  // The crowds that the rule names.
  uint64_t inputs_stamp = 0;        // Changes when any of their stamps does.
};

struct Description {
  std::string name;
  uint64_t version = 0;
  uint64_t stamp = 0;       // New each time that the file is written.
  uint64_t dictionary = 0;  // Its identity.
  Origin origin;
};

// A view of a CrowdFile, which must outlive it. Thread-safe.
class MemberBits {
 public:
  // False for an ordinal that the dictionary did not yet have, and for kNoOrdinal.
  bool Contains(uint32_t ordinal) const {
    return words_.empty() ? sparse_.Contains(ordinal) : DenseBit(ordinal) != 0;
  }
  // The same for up to 64 ordinals, a bit each.
  uint64_t ContainsEach(std::span<const uint32_t> ordinals) const;

  bitmap::Bitset ToBitset(size_t size) const;

 private:
  friend class CrowdFile;

  // Has no branch, so the loads of successive calls overlap.
  uint64_t DenseBit(uint32_t ordinal) const {
    const uint64_t word = words_[std::min<size_t>(ordinal / 64, words_.size() - 1)];
    return word >> (ordinal % 64) & static_cast<uint64_t>(ordinal / 64 < words_.size());
  }

  std::span<const uint64_t> words_;  // Empty if the members are in sparse_.
  bitmap::Roaring sparse_;
};

// A thread-safe value.
class CrowdFile {
 public:
  // Reads and checks only the description.
  static absl::StatusOr<CrowdFile> Open(const Path& path);
  // Durably creates or replaces the file. `members` has a bit for each of the dictionary's
  // ordinals.
  static absl::StatusOr<CrowdFile> Write(const Path& path, const Description& description,
                                         const bitmap::Bitset& members);

  const Description& description() const { return description_; }
  uint64_t size() const { return size_; }
  // The size that the dictionary had.
  uint32_t ordinals() const { return ordinals_; }

  // Checks all of the members, so that look-ups cannot fail.
  absl::StatusOr<MemberBits> ReadMembers() const;

  absl::Status Damaged(std::string_view what) const { return members_.Damaged(what); }

 private:
  CrowdFile() = default;

  static absl::StatusOr<CrowdFile> Parse(const CheckedFile& file);

  Description description_;
  uint64_t size_ = 0;
  uint32_t ordinals_ = 0;
  bool dense_ = false;
  CheckedFile members_;
};

}  // namespace rowloom::membership
