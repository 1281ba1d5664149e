// All that a running verb knows of the world. Verbs use no standard stream, working folder or other
// global, so that several can run at once inside a host.

#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "cli/terminal.h"
#include "rowloom/database.h"

namespace rowloom::cli {

// For one thread at a time.
class Context : private std::streambuf {
 public:
  // For the command's own process.
  explicit Context(Terminal& terminal) : terminal_(terminal) {}
  // For a host. `base` is the command's working folder.
  Context(Terminal& terminal, std::filesystem::path base, Database hosted)
      : terminal_(terminal), base_(std::move(base)), hosted_(std::move(hosted)) {}

  Terminal& terminal() const { return terminal_; }
  // The host's database, if the verb runs inside one.
  const std::optional<Database>& hosted() const { return hosted_; }
  // A folder or file that the user named, as this process must spell it.
  std::filesystem::path Resolve(const std::string& path) const {
    return path.empty() ? std::filesystem::path() : base_ / path;
  }

  // Standard output, buffered. A failure is kept, and the command reports it on its way out.
  std::ostream& out() { return out_; }
  void PrintLine(std::string_view line) { out_ << line << '\n'; }
  // Fails unless everything printed so far was written.
  absl::Status Flush();

  // A line on standard error, after the program's name.
  void Tell(const std::string& message) const;

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override;
  int_type overflow(int_type character) override;

  Terminal& terminal_;
  std::filesystem::path base_;
  std::optional<Database> hosted_;
  std::string pending_;
  absl::Status written_;
  std::ostream out_{this};
};

}  // namespace rowloom::cli
