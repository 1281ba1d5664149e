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

Bitset Bitset::Resized(size_t size) const {
  Bitset copy = Uninitialized(size);
  const size_t kept = WordsFor(std::min(size, size_));
  std::ranges::copy(words().first(kept), copy.words().begin());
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
