// The user's end of a verb: this process, or the command at the other end of a host's socket.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "rowloom/input.h"

namespace rowloom::cli {

// For one thread at a time.
class Terminal {
 public:
  virtual ~Terminal() = default;

  // Returns once the bytes are on standard output. With none, only checks that it has a reader.
  virtual absl::Status WriteOutput(std::string_view bytes) = 0;
  virtual void WriteError(std::string_view bytes) = 0;
  // Whether a person is watching standard error.
  virtual bool is_interactive() const = 0;

  // As FileInput. The user's process opens the file, since a name such as /dev/fd/63 means nothing
  // to another. The result must not outlive the terminal.
  virtual absl::StatusOr<Input> OpenInput(const std::string& path) = 0;
};

// This process's standard streams.
class OwnTerminal : public Terminal {
 public:
  absl::Status WriteOutput(std::string_view bytes) override;
  void WriteError(std::string_view bytes) override;
  bool is_interactive() const override;
  absl::StatusOr<Input> OpenInput(const std::string& path) override { return FileInput(path); }
};

}  // namespace rowloom::cli
