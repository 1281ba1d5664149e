#include "base/external_sorter.h"

#include <map>
#include <random>

#include "support/files.h"
#include "support/status.h"

namespace rowloom {
namespace {

TEST(ExternalSorter, EqualsAMultimapWithinAndBeyondItsBudget) {
  for (const size_t budget : {size_t{1} << 14, size_t{1} << 30}) {
    const TempFolder folder = test::NewTempFolder();
    ExternalSorter sorter(folder.path(), budget);
    std::multimap<uint64_t, std::string> model;
    std::mt19937_64 random(budget);
    for (int i = 0; i < 5000; ++i) {
      const uint64_t key = random() % 1000 - 500;
      const std::string value =
          i % 9 == 0 ? "" : Concat(i, std::string(i == 77 ? 3 << 20 : 9, 'x'));
      model.emplace(key, value);
      ASSERT_OK(sorter.Add(key, value));
    }
    // The views outlive their visits.
    std::vector<std::pair<uint64_t, std::string_view>> sorted;
    ASSERT_OK(sorter.Drain([&](uint64_t key, std::string_view value) {
      sorted.emplace_back(key, value);
      return absl::OkStatus();
    }));
    EXPECT_TRUE(std::ranges::equal(sorted, model, [](const auto& a, const auto& b) {
      return a.first == b.first && a.second == b.second;
    }));
    EXPECT_EQ(test::Must(ListFolder(folder.path())).empty(), budget == size_t{1} << 30);
  }
}

TEST(ExternalSorter, IsStableHoweverTheKeysAreSpread) {
  std::mt19937_64 random(1);
  for (const uint64_t mask : {uint64_t{0}, uint64_t{1}, uint64_t{0xf000000f0000f00f}, UINT64_MAX}) {
    for (const size_t size : {0, 24, 25, 30000}) {
      ExternalSorter sorter({}, SIZE_MAX);
      std::multimap<uint64_t, std::string> model;
      for (size_t i = 0; i < size; ++i) {
        const uint64_t bits = random() & mask;
        const auto& [key, value] = *model.emplace(bits >> (random() % 3 * 20), Concat(i));
        ASSERT_OK(sorter.Add(key, value));
      }
      std::vector<std::pair<const uint64_t, std::string>> sorted;
      ASSERT_OK(sorter.Drain([&](uint64_t key, std::string_view value) {
        sorted.emplace_back(key, value);
        return absl::OkStatus();
      }));
      ASSERT_TRUE(std::ranges::equal(sorted, model));
    }
  }
}

}  // namespace
}  // namespace rowloom
