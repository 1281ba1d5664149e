#include "base/checked_file.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <utility>

#include "base/hash.h"

namespace rowloom {
namespace {

constexpr uint64_t kBlockSize = 16 << 10;
constexpr size_t kWriteSize = 16 * kBlockSize;
constexpr std::array<char, 8> kMagic = {'r', 'o', 'w', 'l', 'o', 'o', 'm', '\0'};

constexpr FileFormat kAnyFormat{};

struct Footer {
  uint64_t payload_size;
  uint32_t kind;
  uint32_t version;
  uint64_t checksum;
  std::array<char, 8> magic;
};
static_assert(sizeof(Footer) == CheckedFile::kSlack, "the footer is the slack of the last block");

constexpr uint64_t DivideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

uint64_t ChecksumOf(std::string_view block_checksums, const Footer& footer) {
  const std::string_view fields =
      AsBytes(std::span(&footer, 1)).substr(0, offsetof(Footer, checksum));
  return StableHash(block_checksums, StableHash(fields));
}

Path PartialPath(const Path& path) { return Concat(path.string(), kPartialSuffix); }

}  // namespace

// Owns the bytes, and remembers which blocks have been checked.
class CheckedFile::Storage {
 public:
  // A copy of bytes that never left memory, and so need no checks.
  explicit Storage(std::string_view payload)
      : path_("memory"), lines_(DivideUp(payload.size() + kSlack, sizeof(Line))) {
    std::memcpy(lines_.data(), payload.data(), payload.size());
    payload_ = {reinterpret_cast<const char*>(lines_.data()), payload.size()};
  }

  Storage(Path path, std::span<char> mapping) : path_(std::move(path)), mapping_(mapping) {}

  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() {
    if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
  }

  absl::Status ReadFooter(const FileFormat& format) {
    const std::string_view body(mapping_.data(), mapping_.size() - sizeof(Footer));
    const auto footer = LoadFixed<Footer>(body.data() + body.size());
    if (footer.magic != kMagic) return Damaged("it is cut short, or Rowloom did not write it");
    const uint64_t blocks = DivideUp(footer.payload_size, kBlockSize);
    const uint64_t padded = DivideUp(footer.payload_size, 8) * 8;
    if (footer.payload_size > body.size() || padded + blocks * 8 != body.size() ||
        footer.checksum != ChecksumOf(body.substr(padded), footer)) {
      return Damaged("its footer fails its checksum");
    }
    if (body.find_first_not_of('\0', footer.payload_size) < padded) {
      return Damaged("its padding is not zeros");
    }
    const bool any = format.kind == kAnyFormat.kind;
    if (!any && footer.kind != format.kind) return Damaged(Concat("it holds no ", format.name));
    if (!any && footer.version != format.version) {
      return FailedPrecondition(path_.string(), " has ", format.name, " format ", footer.version,
                                ", and this release reads format ", format.version,
                                "; upgrade Rowloom");
    }
    payload_ = body.substr(0, footer.payload_size);
    checksums_ = AsArray<uint64_t>(body.substr(padded));
    checked_ = std::vector<std::atomic<bool>>(blocks);
    checksum_ = footer.checksum;
    return absl::OkStatus();
  }

  std::string_view payload() const { return payload_; }
  uint64_t checksum() const { return checksum_; }

  // The range is in bounds and not empty.
  bool Check(uint64_t offset, uint64_t size) const {
    if (checksums_.empty()) return true;
    for (uint64_t block = offset / kBlockSize; block <= (offset + size - 1) / kBlockSize; ++block) {
      if (checked_[block].load(std::memory_order_relaxed)) continue;
      if (StableHash(payload_.substr(block * kBlockSize, kBlockSize)) != checksums_[block]) {
        return false;
      }
      checked_[block].store(true, std::memory_order_relaxed);
    }
    return true;
  }

  absl::Status Damaged(std::string_view what) const {
    return DataLoss(path_.string(), " is damaged: ", what);
  }

 private:
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };

  Path path_;
  std::vector<Line> lines_;
  std::span<char> mapping_;
  std::string_view payload_;
  uint64_t checksum_ = 0;
  std::span<const uint64_t> checksums_;
  mutable std::vector<std::atomic<bool>> checked_;
};

CheckedFile::CheckedFile(std::shared_ptr<const Storage> storage)
    : storage_(std::move(storage)), size_(storage_->payload().size()) {}

absl::StatusOr<CheckedFile> CheckedFile::Open(const Path& path, const FileFormat& format) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (size < sizeof(Footer)) return DataLoss(path.string(), " is damaged: it is cut short");
  auto* bytes =
      static_cast<char*>(mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0));
  if (bytes == MAP_FAILED) return ErrnoError("map", path);
  auto storage = std::make_shared<Storage>(path, std::span(bytes, size));
  RETURN_IF_ERROR(storage->ReadFooter(format));
  return CheckedFile(std::move(storage));
}

uint64_t CheckedFile::checksum() const { return storage_ == nullptr ? 0 : storage_->checksum(); }

absl::StatusOr<std::string_view> CheckedFile::Read(uint64_t offset, uint64_t size) const {
  if (offset > size_ || size > size_ - offset) return Damaged("it points past its own end");
  if (storage_ == nullptr) return std::string_view();
  if (size > 0 && !storage_->Check(offset_ + offset, size)) {
    return Damaged(Concat("bytes from offset ", offset_ + offset, " fail their checksum"));
  }
  return std::string_view(storage_->payload().data() + offset_ + offset, size);
}

absl::StatusOr<CheckedFile> CheckedFile::Slice(uint64_t offset, uint64_t size) const {
  if (offset > size_ || size > size_ - offset) return Damaged("it points past its own end");
  CheckedFile slice = *this;
  slice.offset_ += offset;
  slice.size_ = size;
  return slice;
}

absl::Status CheckedFile::Damaged(std::string_view what) const {
  return storage_ == nullptr ? DataLoss(what) : storage_->Damaged(what);
}

CheckedFileWriter::CheckedFileWriter(const Path& path, const FileFormat& format)
    : path_(path), format_(format) {
  absl::StatusOr<File> file = File::Open(PartialPath(path), O_WRONLY | O_CREAT | O_TRUNC);
  status_ = file.status();
  if (file.ok()) file_ = *std::move(file);
}

CheckedFileWriter::~CheckedFileWriter() {
  if (file_.has_value()) RemoveAll(file_->path()).IgnoreError();
}

void CheckedFileWriter::Append(std::string_view bytes) {
  while (!path_.empty() && buffer_.size() + bytes.size() >= kWriteSize) {
    const size_t room = kWriteSize - buffer_.size();
    buffer_.append(bytes.substr(0, room));
    bytes.remove_prefix(room);
    Flush();
  }
  buffer_.append(bytes);
}

void CheckedFileWriter::Align(size_t alignment) {
  Append(std::string((alignment - size() % alignment) % alignment, '\0'));
}

void CheckedFileWriter::Flush() {
  for (size_t at = 0; at < buffer_.size(); at += kBlockSize) {
    checksums_.push_back(StableHash(std::string_view(buffer_).substr(at, kBlockSize)));
  }
  if (status_.ok()) status_ = file_->Write(buffer_);
  flushed_ += buffer_.size();
  buffer_.clear();
}

absl::StatusOr<CheckedFile> CheckedFileWriter::Finish(Lifetime lifetime) {
  if (path_.empty()) return CheckedFile(std::make_shared<CheckedFile::Storage>(buffer_));

  Flush();
  RETURN_IF_ERROR(status_);
  const std::string_view checksums = AsBytes(std::span<const uint64_t>(checksums_));
  Footer footer{
      .payload_size = flushed_, .kind = format_.kind, .version = format_.version, .magic = kMagic};
  footer.checksum = ChecksumOf(checksums, footer);
  std::string tail(DivideUp(flushed_, 8) * 8 - flushed_, '\0');
  tail.append(checksums);
  AppendFixed(tail, footer);
  RETURN_IF_ERROR(file_->Write(tail));

  const bool durable = lifetime == Lifetime::kDurable;
  if (durable) RETURN_IF_ERROR(file_->Sync());
  RETURN_IF_ERROR(Rename(file_->path(), path_));
  file_.reset();
  if (durable) RETURN_IF_ERROR(SyncFolder(path_.has_parent_path() ? path_.parent_path() : "."));
  return CheckedFile::Open(path_, format_);
}

absl::Status WriteCheckedFile(const Path& path, const FileFormat& format,
                              std::string_view payload) {
  CheckedFileWriter writer(path, format);
  writer.Append(payload);
  return writer.Finish().status();
}

absl::StatusOr<std::string> ReadCheckedFile(const Path& path, const FileFormat& format) {
  ASSIGN_OR_RETURN(const CheckedFile file, CheckedFile::Open(path, format));
  ASSIGN_OR_RETURN(const std::string_view payload, file.ReadAll());
  return std::string(payload);
}

absl::Status VerifyCheckedFile(const Path& path) {
  ASSIGN_OR_RETURN(const CheckedFile file, CheckedFile::Open(path, kAnyFormat));
  return file.ReadAll().status();
}

}  // namespace rowloom
