// Runs one test body on each back end. With no GPU, the CUDA one is skipped.
#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "kernels/core/executor.h"

#define SKIP_WITHOUT_GPU() \
  if (!gpu_info().usable) GTEST_SKIP() << gpu_info().why_not

namespace dynascope {

class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::Cuda) {
      SKIP_WITHOUT_GPU();
    }
    executor_ = std::make_unique<Executor>(GetParam());
  }
  Executor& executor() { return *executor_; }

 private:
  std::unique_ptr<Executor> executor_;
};

}  // namespace dynascope

#define ON_EACH_BACKEND(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Backend::Cpu, Backend::Cuda), \
                           [](const auto& test) { return backend_name(test.param); })
