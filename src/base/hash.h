#pragma once

#include <cstdint>
#include <string_view>

namespace rowloom {

// XXH3-64. The same on every machine and in every release, so it may be stored.
uint64_t StableHash(std::string_view bytes, uint64_t seed = 0);

// An identity that no other database, table or dictionary has. Never 0.
uint64_t RandomIdentity();

}  // namespace rowloom
