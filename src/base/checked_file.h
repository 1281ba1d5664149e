// Immutable, memory-mapped files whose blocks are checksummed, and checked on first use.
//
//   payload | zeros to a multiple of 8 | XXH3-64 of each 16 KiB payload block | footer
//
//   footer: payload size (8) | kind (4) | version (4) | XXH3-64 of the block checksums and of
//           those three fields (8) | "rowloom\0"

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/files.h"
#include "base/formats.h"
#include "base/status.h"

namespace rowloom {

// The payload of a file, or a slice of it. A cheap value that keeps the mapping alive, even after
// the file is deleted. Thread-safe.
class CheckedFile {
 public:
  // A decoder may load this many bytes past the end of what Read returned. They mean nothing.
  static constexpr size_t kSlack = 32;

  // NotFound if there is no such file, DataLoss if it is damaged or of another kind, and
  // FailedPrecondition if a newer release wrote it.
  static absl::StatusOr<CheckedFile> Open(const Path& path, const FileFormat& format);

  CheckedFile() = default;  // Empty.

  uint64_t size() const { return size_; }
  // Of the whole file, from its footer, so it tells files apart. 0 for bytes in memory.
  uint64_t checksum() const;

  // DataLoss if the range is out of bounds or a block in it is damaged. The bytes stay valid while
  // any copy or slice of this object lives. The payload starts on a 64-byte boundary.
  absl::StatusOr<std::string_view> Read(uint64_t offset, uint64_t size) const;
  absl::StatusOr<std::string_view> ReadAll() const { return Read(0, size_); }

  // The writer must have aligned `offset` for T.
  template <typename T>
  absl::StatusOr<std::span<const T>> ReadArray(uint64_t offset, uint64_t count) const {
    if (count > size_ / sizeof(T) || (offset_ + offset) % alignof(T) != 0) {
      return Damaged("an array is out of place");
    }
    ASSIGN_OR_RETURN(const std::string_view bytes, Read(offset, count * sizeof(T)));
    return AsArray<T>(bytes);
  }

  // A part of the payload, with offsets that count from its start. Checks no blocks.
  absl::StatusOr<CheckedFile> Slice(uint64_t offset, uint64_t size) const;

  // A DataLoss error that names this file, for a decoder that finds nonsense in it.
  absl::Status Damaged(std::string_view what) const;

 private:
  friend class CheckedFileWriter;
  class Storage;

  explicit CheckedFile(std::shared_ptr<const Storage> storage);

  std::shared_ptr<const Storage> storage_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

// Ends the name of a file while it is being written.
inline constexpr std::string_view kPartialSuffix = ".partial";

// Writes a payload from front to back. A failure is kept, and Finish reports it.
class CheckedFileWriter {
 public:
  // Writes to `path`, where nothing appears or changes until Finish.
  CheckedFileWriter(const Path& path, const FileFormat& format);
  // Writes to memory.
  CheckedFileWriter() = default;

  CheckedFileWriter(const CheckedFileWriter&) = delete;
  CheckedFileWriter& operator=(const CheckedFileWriter&) = delete;
  ~CheckedFileWriter();

  // The offset of the next byte.
  uint64_t size() const { return flushed_ + buffer_.size(); }

  void Append(std::string_view bytes);
  // Appends zeros until size() is a multiple of `alignment`.
  void Align(size_t alignment);

  // kScratch skips the syncs, for a file that nothing reads after a crash.
  enum class Lifetime { kDurable, kScratch };

  // Puts the file in place atomically, and opens it. Call once.
  absl::StatusOr<CheckedFile> Finish(Lifetime lifetime = Lifetime::kDurable);

 private:
  void Flush();

  Path path_;  // Empty when writing to memory.
  FileFormat format_{};
  std::optional<File> file_;
  absl::Status status_;
  std::string buffer_;
  uint64_t flushed_ = 0;
  std::vector<uint64_t> checksums_;
};

// Small files, whole.
absl::Status WriteCheckedFile(const Path& path, const FileFormat& format, std::string_view payload);
absl::StatusOr<std::string> ReadCheckedFile(const Path& path, const FileFormat& format);

// Checks every byte of a file of any kind.
absl::Status VerifyCheckedFile(const Path& path);

}  // namespace rowloom
