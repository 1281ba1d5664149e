#include "base/bytes.h"

#include <gtest/gtest.h>

#include <limits>

#include "base/hash.h"

namespace rowloom {
namespace {

TEST(Bytes, VarintsRoundTripAndRefuseEveryCut) {
  for (int bits = 0; bits < 64; ++bits) {
    const uint64_t value = std::numeric_limits<uint64_t>::max() >> bits;
    std::string bytes;
    AppendVarint(bytes, value);
    uint64_t read = 0;
    std::string_view in = bytes;
    ASSERT_TRUE(ConsumeVarint(in, read));
    EXPECT_EQ(read, value);
    EXPECT_TRUE(in.empty());
    for (size_t size = 0; size < bytes.size(); ++size) {
      in = std::string_view(bytes).substr(0, size);
      EXPECT_FALSE(ConsumeVarint(in, read));
    }
  }
}

TEST(Bytes, ZigZagKeepsSmallNumbersSmall) {
  EXPECT_EQ(ZigZag(-1), 1);
  EXPECT_EQ(ZigZag(1), 2);
  EXPECT_EQ(UnZigZag(ZigZag(INT64_MIN)), INT64_MIN);
  EXPECT_EQ(UnZigZag(ZigZag(INT64_MAX)), INT64_MAX);
}

TEST(Hash, IsXxh3) { EXPECT_EQ(StableHash(""), 0x2D06800538D394C2); }

}  // namespace
}  // namespace rowloom
