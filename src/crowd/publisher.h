// Changing a published folder. Each step is durable before the next: the dictionary, the crowd's
// number and its live mark, and last the version. So a crash leaves the old version or the new one.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "bitmap/id_dictionary.h"
#include "membership/published_folder.h"

namespace rowloom::crowd {

// Makes the members a crowd's next version. A crowd keeps its rollout unless one is given.
// FailedPrecondition if a live crowd would depend on itself.
absl::StatusOr<membership::Entry> PublishVersion(const membership::PublishedFolder& folder,
                                                 std::string_view name,
                                                 const membership::Origin& origin,
                                                 const bitmap::Members& members,
                                                 std::optional<uint32_t> admitted_buckets);

// Replaces the members of a live crowd's current version, and keeps its number, so that following a
// table does not push saved versions out. Aborted if `current` is no longer what is published.
absl::StatusOr<membership::Entry> ReplaceMembers(const membership::PublishedFolder& folder,
                                                 const membership::Entry& current,
                                                 const membership::Origin& origin,
                                                 const bitmap::Members& members);

}  // namespace rowloom::crowd
