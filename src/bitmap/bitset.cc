#include "bitmap/bitset.h"

#include <algorithm>

#include "bitmap/kernels.h"

namespace rowloom::bitmap {

Bitset Bitset::Uninitialized(size_t size) {
  Bitset bits;
  bits.words_.reset(new (kAlignment) uint64_t[WordsFor(size)]);
  bits.size_ = size;
  return bits;
}

Bitset::Bitset(size_t size, bool value) : Bitset(Uninitialized(size)) {
  std::ranges::fill(words(), value ? ~uint64_t{0} : 0);
  ClearPadding();
}

uint64_t Bitset::Count() const {
  const Operand all{.bits = BytesOf(words_.get())};
  return Intersect({&all, 1}, words().size(), nullptr);
}

bool Bitset::operator==(const Bitset& other) const {
  return size_ == other.size_ && std::ranges::equal(words(), other.words());
}

Bitset Bitset::FromWords(std::span<const uint64_t> words, size_t size) {
  Bitset copy = Uninitialized(size);
  const size_t kept = std::min(WordsFor(size), words.size());
  std::ranges::copy(words.first(kept), copy.words().begin());
  std::ranges::fill(copy.words().subspan(kept), 0);
  copy.ClearPadding();
  return copy;
}

std::vector<uint32_t> Bitset::ToVector() const {
  std::vector<uint32_t> bits(Count());
  uint32_t* next = bits.data();
  ForEach([&](uint32_t bit) { *next++ = bit; });
  return bits;
}

void Bitset::ClearPadding() {
  if (size_ % 64 != 0) words().back() &= LowBits(size_ % 64);
}

}  // namespace rowloom::bitmap
