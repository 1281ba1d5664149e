#include "cli/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "support/status.h"

namespace rowloom::test {

void CommandTest::Write(const std::string& name, std::string_view content) const {
  WriteFile(folder() / name, content);
}

Outcome CommandTest::Rowloom(const std::vector<std::string>& words,
                             const RunOptions& options) const {
  const TempFolder streams = NewTempFolder();
  const Path in = WriteFile(streams.path() / "in", options.input);
  const Path out = options.output.value_or(streams.path() / "out");
  const Path err = streams.path() / "err";

  std::vector<std::string> line = {ROWLOOM_COMMAND};
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv(line.size() + 1);
  std::ranges::transform(line, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder().c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  close(ends[0]);
  if (options.output_is_closed) posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " + line[0]);
  }
  return {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = options.output ? "" : Must(ReadFile(out)),
          .err = Must(ReadFile(err))};
}

std::string CommandTest::Succeeds(const std::vector<std::string>& words,
                                  const RunOptions& options) const {
  SCOPED_TRACE(testing::PrintToString(words));
  const Outcome outcome = Rowloom(words, options);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  return outcome.out;
}

std::string CommandTest::FailureOf(const std::vector<std::string>& words,
                                   const RunOptions& options) const {
  SCOPED_TRACE(testing::PrintToString(words));
  const Outcome outcome = Rowloom(words, options);
  EXPECT_THAT(outcome.exit_code, testing::AnyOf(1, 2));
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::StartsWith("rowloom: "));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  return outcome.err;
}

}  // namespace rowloom::test
