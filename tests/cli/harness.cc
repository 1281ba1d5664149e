#include "cli/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "support/status.h"

namespace rowloom::test {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
    out = cli::Descriptor(ends[0]);
    in = cli::Descriptor(ends[1]);
  }

  cli::Descriptor in;
  cli::Descriptor out;
};

// Uses up the actions.
pid_t Spawn(const Path& folder, std::vector<std::string> words,
            posix_spawn_file_actions_t& actions) {
  words.insert(words.begin(), ROWLOOM_COMMAND);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot run " + words[0]);
  return child;
}

int ExitCodeOf(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child) return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

Running::Running(const Path& folder, const std::vector<std::string>& words) {
  Pipe to;
  Pipe from;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, to.out.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, from.in.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, from.in.number(), STDERR_FILENO);
  child_ = Spawn(folder, words, actions);
  input_ = std::move(to.in);
  output_ = std::move(from.out);
}

void Running::Write(std::string_view bytes) const {
  EXPECT_EQ(write(input_.number(), bytes.data(), bytes.size()), std::ssize(bytes));
}

std::string Running::ReadLine() const {
  std::string line;
  for (char next = 0; read(output_.number(), &next, 1) == 1 && next != '\n';) line += next;
  return line;
}

int Running::Wait() { return ExitCodeOf(std::exchange(child_, 0)); }

void Running::Kill() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  Wait();
}

void CommandTest::Write(const std::string& name, std::string_view content) const {
  WriteFile(folder() / name, content);
}

Outcome CommandTest::Rowloom(const std::vector<std::string>& words,
                             const RunOptions& options) const {
  const TempFolder streams = NewTempFolder();
  const Path in = WriteFile(streams.path() / "in", options.input);
  const Path out = options.output.value_or(streams.path() / "out");
  const Path err = streams.path() / "err";

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  const cli::Descriptor closed = Pipe().in;
  if (options.output_is_closed)
    posix_spawn_file_actions_adddup2(&actions, closed.number(), STDOUT_FILENO);
  return {.exit_code = ExitCodeOf(Spawn(folder(), words, actions)),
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
