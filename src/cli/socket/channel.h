// The socket between the command and a host, and the frames that cross it.
//
//   frame: kind (1) | payload size (4, in the machine's order) | payload
//
//   host                             command
//   kGreeting   its release     ->
//                               <-   kRun  "1" if interactive, the working folder and each word,
//                                          with a NUL after each
//   kOutput     bytes           ->
//   kError      bytes           ->
//   kOpen       path            ->   each is answered by kDone, with the input's name after kOpen
//   kRead       input's index   ->   and its next bytes after kRead, or by kFailed with a message
//   kExit       code            ->
//
// The command does all the I/O. So a host waits on nothing but this socket, and the end of an input
// is a frame, which the death of the command cannot imitate.

#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace rowloom::cli {

inline constexpr const char* kSocketFile = "rowloom.socket";
// Both sides must have the same. Every release greets in the same frame.
extern const std::string_view kRelease;

// Closes a file descriptor when it goes.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool valid() const { return number_ >= 0; }

 private:
  int number_;
};

// A new socket at the folder's kSocketFile, which must not exist, for this user alone.
absl::StatusOr<Descriptor> Listen(const std::filesystem::path& folder);
// NotFound if nothing listens there.
absl::StatusOr<Descriptor> Connect(const std::filesystem::path& folder);

struct Frame {
  enum class Kind : char {
    kGreeting = 'G',
    kRun = 'V',
    kOutput = 'O',
    kError = 'E',
    kOpen = 'F',
    kRead = 'R',
    kDone = 'D',
    kFailed = 'N',
    kExit = 'X',
  };
  static constexpr size_t kMostBytes = size_t{16} << 20;

  Kind kind;
  std::string payload;
};

// A connected socket. It never raises SIGPIPE.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  bool PeerIsThisUser() const;

  // Both give Unavailable once the connection is lost.
  absl::Status Send(Frame::Kind kind, std::string_view payload) const;
  absl::StatusOr<Frame> Receive() const;

  // Makes those calls fail, even ones that another thread is waiting in.
  void Break() const;

 private:
  Descriptor socket_;
};

}  // namespace rowloom::cli
