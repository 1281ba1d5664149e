// Runs the real rowloom command, with no shell in between.

#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "cli/socket/channel.h"
#include "support/files.h"

namespace rowloom::test {

struct Outcome {
  int exit_code = 0;  // 128 and the signal's number if it was killed.
  std::string out;
  std::string err;
};

struct RunOptions {
  std::string input;              // Its standard input.
  std::optional<Path> output;     // Where its standard output goes, in place of Outcome::out.
  bool output_is_closed = false;  // Its standard output is a pipe whose reader has gone.
};

// A command that runs beside the test, with a pipe to it and one from both its outputs. It is
// killed when this goes.
class Running {
 public:
  Running(const Path& folder, const std::vector<std::string>& words);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { Kill(); }

  void Write(std::string_view bytes) const;
  std::string ReadLine() const;
  void CloseInput() { input_ = cli::Descriptor(); }
  void CloseOutput() { output_ = cli::Descriptor(); }

  // Returns Outcome::exit_code.
  int Wait();
  void Kill();

 private:
  cli::Descriptor input_;
  cli::Descriptor output_;
  pid_t child_ = 0;
};

// Each test has an empty folder, which is the command's working folder.
class CommandTest : public testing::Test {
 protected:
  const Path& folder() const { return folder_.path(); }
  void Write(const std::string& name, std::string_view content) const;

  Outcome Rowloom(const std::vector<std::string>& words, const RunOptions& options = {}) const;
  // The output of a command that must succeed, with nothing on standard error.
  std::string Succeeds(const std::vector<std::string>& words, const RunOptions& options = {}) const;
  // The message of a command that must fail, with one line on standard error and no output.
  std::string FailureOf(const std::vector<std::string>& words,
                        const RunOptions& options = {}) const;

 private:
  TempFolder folder_ = NewTempFolder();
};

}  // namespace rowloom::test
