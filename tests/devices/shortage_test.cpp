#include "devices/cuda/shortage.hpp"

#include <gtest/gtest.h>

namespace outboard::cuda {
namespace {

constexpr std::size_t little_memory = 2 << 20;
constexpr std::size_t ample_memory = 1 << 30;

TEST(Shortages, ExplainNothingWhereThereHasAlwaysBeenRoom) {
  Shortages shortages;
  EXPECT_FALSE(shortages.explain(StatedCause::none, 1, ample_memory));
  EXPECT_FALSE(shortages.explain(StatedCause::other, 1, ample_memory));
  EXPECT_FALSE(shortages.explain(StatedCause::none, 1, ample_memory));
}

TEST(Shortages, ExplainAnyFailureOfAFullGpu) {
  for (const StatedCause cause : {StatedCause::no_memory, StatedCause::none, StatedCause::other})
    EXPECT_TRUE(Shortages().explain(cause, 1, little_memory));
}

TEST(Shortages, LaterExplainOnlyFailuresWithNoStatedCauseInTheSameContext) {
  Shortages shortages;
  ASSERT_TRUE(shortages.explain(StatedCause::none, 1, little_memory));
  ASSERT_TRUE(shortages.explain(StatedCause::no_memory, 2, ample_memory));
  for (const int context : {1, 2}) {
    EXPECT_TRUE(shortages.explain(StatedCause::none, context, ample_memory));
    EXPECT_FALSE(shortages.explain(StatedCause::other, context, ample_memory));
  }
  EXPECT_FALSE(shortages.explain(StatedCause::none, 3, ample_memory));
}

}  // namespace
}  // namespace outboard::cuda
