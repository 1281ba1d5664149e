#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace rowloom::format {

// Bytes that grow by many small pieces. Writing through a pointer is several times as fast as
// std::string's appends.
class ByteBuffer {
 public:
  explicit ByteBuffer(size_t capacity = 0) : bytes_(capacity, '\0') {}

  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.data(), size_}; }
  char& back() { return bytes_[size_ - 1]; }

  // Where to write up to `size` bytes. Keep then takes the end of those that were written.
  char* Room(size_t size) {
    if (size_ + size > bytes_.size()) [[unlikely]]
      Grow(size);
    return bytes_.data() + size_;
  }
  void Keep(const char* end) { size_ = end - bytes_.data(); }

  void Put(char byte) {
    *Room(1) = byte;
    ++size_;
  }

  void Put(std::string_view bytes) { size_ += bytes.copy(Room(bytes.size()), bytes.size()); }

  // The low `size` bytes of `bits`, the lowest first.
  void PutFixed(uint64_t bits, size_t size = sizeof(uint64_t)) {
    std::memcpy(Room(sizeof(bits)), &bits, sizeof(bits));
    size_ += size;
  }

  void PutVarint(uint64_t value) {
    char* at = Room(10);
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at++ = static_cast<char>(value);
    Keep(at);
  }

  void PutSized(std::string_view bytes) {
    PutVarint(bytes.size());
    Put(bytes);
  }

  void Truncate(size_t size) { size_ = size; }

  std::string Take() && {
    bytes_.resize(size_);
    return std::move(bytes_);
  }

 private:
  [[gnu::noinline]] void Grow(size_t size) { bytes_.resize(size_ + size + size_ / 2); }

  std::string bytes_;
  size_t size_ = 0;  // Of the part in use.
};

}  // namespace rowloom::format
