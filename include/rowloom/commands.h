// Letting the rowloom command work on a database while this program holds it. Link rowloom::cli.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "rowloom/database.h"

namespace rowloom {

// Keeps the socket and its database open.
class CommandSocket {
 public:
  CommandSocket(CommandSocket&&) noexcept;
  CommandSocket& operator=(CommandSocket&&) noexcept;
  // Removes the socket, cuts off the commands that are running, and waits for their verbs. One that
  // is still reading or printing stops there; an import or a put then commits nothing.
  ~CommandSocket();

 private:
  friend absl::StatusOr<CommandSocket> ServeCommands(const Database& database);
  class Impl;

  explicit CommandSocket(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

// Listens on a Unix socket in the database's folder, for processes of this user only. While the
// result lives, each verb that would open the database runs here, on a thread of its own. Verbs
// leave this program's standard streams, working folder and signals alone.
//
// AlreadyExists if the database has such a socket open.
absl::StatusOr<CommandSocket> ServeCommands(const Database& database);

}  // namespace rowloom
