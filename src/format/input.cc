#include "rowloom/input.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <utility>

#include "base/files.h"
#include "base/status.h"

namespace rowloom {
namespace {

absl::StatusOr<size_t> ReadSome(int descriptor, const Path& name, std::span<char> buffer) {
  while (true) {
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size >= 0) return size;
    if (errno != EINTR) return ErrnoError("read", name);
  }
}

class LazyFile {
 public:
  explicit LazyFile(Path path) : path_(std::move(path)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) {
    if (ended_ || buffer.empty()) return 0;
    if (!file_) {
      ASSIGN_OR_RETURN(file_, File::Open(path_, O_RDONLY));
    }
    ASSIGN_OR_RETURN(const size_t size, ReadSome(file_->descriptor(), path_, buffer));
    ended_ = size == 0;
    if (ended_) file_.reset();
    return size;
  }

 private:
  Path path_;
  std::optional<File> file_;
  bool ended_ = false;
};

}  // namespace

absl::StatusOr<Input> FileInput(const std::filesystem::path& path) {
  if (path == "-") {
    static constexpr const char* kName = "standard input";
    return Input{kName,
                 [](std::span<char> buffer) { return ReadSome(STDIN_FILENO, kName, buffer); }};
  }
  if (access(path.c_str(), R_OK) != 0) return ErrnoError("read", path);
  const auto file = std::make_shared<LazyFile>(path);
  return Input{path, [file](std::span<char> buffer) { return file->Read(buffer); }};
}

absl::StatusOr<std::vector<std::string>> ListParts(const std::filesystem::path& path) {
  std::error_code ignored;  // Opening the file reports it.
  if (path == "-" || !is_directory(path, ignored)) return std::vector<std::string>();
  ASSIGN_OR_RETURN(std::vector<std::string> names, ListFolder(path));
  std::erase_if(names, [](const std::string& name) { return name[0] == '_' || name[0] == '.'; });
  if (names.empty())
    return InvalidArgument("the folder ", path.string(), " has no files to import");
  for (const std::string& name : names) {
    if (!is_directory(path / name, ignored)) continue;
    return InvalidArgument(path.string(), " has the folder ", Quoted(name),
                           "; name the partitions to import one by one");
  }
  return names;
}

Input TextInput(std::string name, std::string text) {
  return {std::move(name),
          [text = std::move(text), offset = size_t{0}](std::span<char> buffer) mutable {
            const size_t size = text.copy(buffer.data(), buffer.size(), offset);
            offset += size;
            return size;
          }};
}

}  // namespace rowloom
