#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/hash.h"
#include "base/status.h"

namespace rowloom {
namespace {

absl::Status FileError(int number, std::string_view action, const Path& path) {
  return absl::ErrnoToStatus(number, Concat("cannot ", action, " ", path.string()));
}

// Repeats a system call that a signal interrupted.
template <typename Call>
auto Uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

absl::Status ErrnoError(std::string_view action, const Path& path) {
  return FileError(errno, action, path);
}

absl::StatusOr<File> File::Open(const Path& path, int flags) {
  const int descriptor = Uninterrupted([&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); });
  if (descriptor < 0) return ErrnoError("open", path);
  return File(path, descriptor);
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<uint64_t> File::Size() const {
  struct stat info{};
  if (fstat(descriptor_, &info) != 0) return ErrnoError("examine", path_);
  return info.st_size;
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t size =
        Uninterrupted([&] { return write(descriptor_, bytes.data(), bytes.size()); });
    if (size < 0) return ErrnoError("write", path_);
    bytes.remove_prefix(size);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : ErrnoError("sync", path_);
}

absl::Status File::Lock() const {
  const int result = Uninterrupted([&] { return flock(descriptor_, LOCK_EX); });
  return result == 0 ? absl::OkStatus() : ErrnoError("lock", path_);
}

absl::StatusOr<bool> File::TryLock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return ErrnoError("lock", path_);
}

bool Exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

absl::StatusOr<std::string> ReadFile(const Path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  std::string content;
  std::string chunk(size_t{64} << 10, '\0');
  while (true) {
    const ssize_t size =
        Uninterrupted([&] { return read(file.descriptor(), chunk.data(), chunk.size()); });
    if (size < 0) return ErrnoError("read", path);
    if (size == 0) return content;
    content.append(chunk, 0, size);
  }
}

absl::Status Rename(const Path& from, const Path& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus() : ErrnoError("create", to);
}

absl::Status RemoveAll(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  return error ? FileError(error.value(), "remove", path) : absl::OkStatus();
}

absl::Status CreateFolders(const Path& folder) {
  std::error_code error;
  if (std::filesystem::is_directory(folder, error)) return absl::OkStatus();
  if (!folder.has_filename() && folder.has_relative_path()) {
    return CreateFolders(folder.parent_path());  // It ends in a slash.
  }
  const Path parent = folder.has_parent_path() ? folder.parent_path() : ".";
  RETURN_IF_ERROR(CreateFolders(parent));
  std::filesystem::create_directory(folder, error);
  return error ? FileError(error.value(), "create the folder", folder) : SyncFolder(parent);
}

absl::Status SyncFolder(const Path& folder) {
  ASSIGN_OR_RETURN(const File file, File::Open(folder, O_RDONLY | O_DIRECTORY));
  return file.Sync();
}

absl::StatusOr<std::vector<std::string>> ListFolder(const Path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  if (error) return FileError(error.value(), "list", folder);
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<TempFolder> TempFolder::Create(const Path& parent, std::string_view prefix) {
  std::error_code error;
  const Path home = parent.empty() ? std::filesystem::temp_directory_path(error) : parent;
  if (error) return FileError(error.value(), "find", "the temporary folder");
  // Private among strangers. Inside a folder of ours it may be published, so the umask decides.
  const mode_t mode = parent.empty() ? 0700 : 0777;
  Path path = home / Concat(prefix, absl::Hex(RandomIdentity()));
  if (mkdir(path.c_str(), mode) != 0) return ErrnoError("create a folder in", home);
  return TempFolder(std::move(path));
}

TempFolder::~TempFolder() {
  if (!path_.empty()) RemoveAll(path_).IgnoreError();
}

}  // namespace rowloom
