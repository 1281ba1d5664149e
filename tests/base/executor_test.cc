#include "base/executor.h"

#include <gtest/gtest.h>

#include <atomic>

namespace rowloom {
namespace {

TEST(Executor, ReturnsEachResultAndFinishesItsQueue) {
  for (const int threads : {0, 1, 3}) {
    std::atomic<int> ran = 0;
    std::vector<std::future<int>> squares(100);
    {
      Executor executor(threads, /*queue_capacity=*/2);
      for (int i = 0; i < 100; ++i)
        squares[i] = executor.Submit([i, &ran] { return ++ran, i * i; });
    }
    EXPECT_EQ(ran, 100);
    for (int i = 0; i < 100; ++i) EXPECT_EQ(squares[i].get(), i * i);
  }
}

}  // namespace
}  // namespace rowloom
