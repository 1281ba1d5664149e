// Integers to bytes and back, for stored formats.

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace rowloom {

static_assert(std::endian::native == std::endian::little,
              "stored formats are little-endian and are read in place");

// Reads a little-endian value from memory of any alignment.
template <typename T>
  requires std::is_trivially_copyable_v<T>
T LoadFixed(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename T>
  requires std::is_trivially_copyable_v<T>
std::string_view AsBytes(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// `bytes` must be aligned for T.
template <typename T>
  requires std::is_trivially_copyable_v<T>
std::span<const T> AsArray(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <typename T>
  requires std::is_trivially_copyable_v<T>
void AppendFixed(std::string& out, const T& value) {
  out.append(AsBytes(std::span(&value, 1)));
}

// Big-endian integers sort as their bytes do, so keys use them.
inline void AppendBigEndian64(std::string& out, uint64_t value) {
  AppendFixed(out, __builtin_bswap64(value));
}

inline uint64_t LoadBigEndian64(const char* bytes) {
  return __builtin_bswap64(LoadFixed<uint64_t>(bytes));
}

// Protobuf's varint: seven bits a byte, low bits first, the top bit set on all but the last byte.
inline void AppendVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

inline void AppendSized(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out.append(bytes);
}

// Each Consume function takes one item off the front of `in`, and returns false if it is cut short.

[[nodiscard]] inline bool ConsumeVarint(std::string_view& in, uint64_t& value) {
  value = 0;
  for (size_t i = 0; i < in.size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>(in[i]);
    value |= uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      in.remove_prefix(i + 1);
      return true;
    }
  }
  return false;
}

[[nodiscard]] inline bool ConsumeBytes(std::string_view& in, uint64_t size,
                                       std::string_view& bytes) {
  if (size > in.size()) return false;
  bytes = {in.data(), size};
  in.remove_prefix(size);
  return true;
}

[[nodiscard]] inline bool ConsumeSized(std::string_view& in, std::string_view& bytes) {
  uint64_t size = 0;
  return ConsumeVarint(in, size) && ConsumeBytes(in, size, bytes);
}

template <typename T>
[[nodiscard]] bool ConsumeFixed(std::string_view& in, T& value) {
  std::string_view bytes;
  if (!ConsumeBytes(in, sizeof(T), bytes)) return false;
  value = LoadFixed<T>(bytes.data());
  return true;
}

inline uint64_t ZigZag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

inline int64_t UnZigZag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

}  // namespace rowloom
