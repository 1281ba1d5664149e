#include "cli/socket/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <span>

#include "absl/strings/str_cat.h"

namespace rowloom::cli {
namespace {

constexpr size_t kHeaderBytes = 1 + sizeof(uint32_t);

// Calls bind or connect, and returns 0 or its errno. A path that does not fit an address is spelled
// through a descriptor of its folder.
int Attach(decltype(&connect) call, const Descriptor& socket, const std::filesystem::path& folder) {
  if (!socket.valid()) return errno;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string path = folder / kSocketFile;
  Descriptor opened;
  if (path.size() >= sizeof(address.sun_path)) {
    opened = Descriptor(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!opened.valid()) return errno;
    path = absl::StrCat("/proc/self/fd/", opened.number(), "/", kSocketFile);
  }
  path.copy(address.sun_path, path.size());
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  return call(socket.number(), generic, sizeof(address)) == 0 ? 0 : errno;
}

absl::Status ConnectionLost() { return absl::UnavailableError("the connection was lost"); }

bool ReceiveAll(int socket, std::span<char> buffer) {
  while (!buffer.empty()) {
    const ssize_t size = recv(socket, buffer.data(), buffer.size(), 0);
    if (size == 0 || (size < 0 && errno != EINTR)) return false;
    if (size > 0) buffer = buffer.subspan(size);
  }
  return true;
}

}  // namespace

const std::string_view kRelease = "rowloom " ROWLOOM_VERSION " (protocol 1)";

Descriptor::~Descriptor() {
  if (valid()) close(number_);
}

absl::StatusOr<Descriptor> Listen(const std::filesystem::path& folder) {
  const std::string path = folder / kSocketFile;
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  int error = Attach(&bind, listener, folder);
  // Nobody can connect before listen, so the umask's mode never counts.
  if (error == 0 &&
      (chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0 || listen(listener.number(), SOMAXCONN) != 0)) {
    error = errno;
  }
  if (error != 0) return absl::ErrnoToStatus(error, "cannot listen on " + path);
  return listener;
}

absl::StatusOr<Descriptor> Connect(const std::filesystem::path& folder) {
  const std::string path = folder / kSocketFile;
  if (access(path.c_str(), F_OK) != 0) return absl::NotFoundError("there is no " + path);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int error = Attach(&connect, connection, folder);
  if (error == ECONNREFUSED) return absl::NotFoundError(path + " has outlived its host");
  if (error != 0) return absl::ErrnoToStatus(error, "cannot connect to " + path);
  return connection;
}

bool Channel::PeerIsThisUser() const {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(socket_.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

absl::Status Channel::Send(Frame::Kind kind, std::string_view payload) const {
  if (payload.size() > Frame::kMostBytes) return absl::OutOfRangeError("a frame is too long");
  const auto payload_size = static_cast<uint32_t>(payload.size());
  std::string frame(kHeaderBytes, static_cast<char>(kind));
  std::memcpy(&frame[1], &payload_size, sizeof(payload_size));
  frame += payload;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t size = send(socket_.number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) return ConnectionLost();
    if (size > 0) rest.remove_prefix(size);
  }
  return absl::OkStatus();
}

absl::StatusOr<Frame> Channel::Receive() const {
  std::array<char, kHeaderBytes> header{};
  if (!ReceiveAll(socket_.number(), header)) return ConnectionLost();
  uint32_t size = 0;
  std::memcpy(&size, &header[1], sizeof(size));
  if (size > Frame::kMostBytes) return ConnectionLost();
  Frame frame{static_cast<Frame::Kind>(header[0]), std::string(size, '\0')};
  if (!ReceiveAll(socket_.number(), frame.payload)) return ConnectionLost();
  return frame;
}

void Channel::Break() const { shutdown(socket_.number(), SHUT_RDWR); }

}  // namespace rowloom::cli
