#include "format/source.h"

#include <zlib.h>

#include <istream>
#include <utility>

#include "base/status.h"

namespace rowloom::format {
namespace {

class InputReader : public Source {
 public:
  explicit InputReader(Input input) : Source(std::move(input.name)), read_(std::move(input.read)) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    size_t size = 0;
    while (size < buffer.size()) {
      ASSIGN_OR_RETURN(const size_t got, read_(buffer.subspan(size)));
      if (got == 0) break;
      size += got;
    }
    return size;
  }

 private:
  decltype(Input::read) read_;
};

class StreamReader : public Source {
 public:
  StreamReader(std::istream& stream, std::string name) : Source(std::move(name)), stream_(stream) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    try {
      stream_.read(buffer.data(), std::ssize(buffer));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the state says the same.
    }
    if (stream_.bad() || (stream_.fail() && !stream_.eof())) {
      return Unavailable("cannot read ", name(), ": the stream has failed");
    }
    return stream_.gcount();
  }

 private:
  std::istream& stream_;
};

class GzipReader : public Source {
 public:
  GzipReader(std::string head, std::unique_ptr<Source> rest)
      : Source(rest->name()), rest_(std::move(rest)), input_(std::move(head)) {
    constexpr int kGzipWrapper = 16;
    inflateInit2(&stream_, MAX_WBITS + kGzipWrapper);  // If this fails, so does inflate.
    OfferInput();
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = buffer.size();
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0 && has_more_) {
        input_.clear();
        ASSIGN_OR_RETURN(has_more_, rest_->Append(kInputBytes, input_));
        OfferInput();
      }
      if (stream_.avail_in == 0 && stream_.total_in == 0) break;
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result == Z_STREAM_END) {
        inflateReset(&stream_);  // Gzip files that were joined are one gzip file.
      } else if (result != Z_OK) {
        return InvalidArgument(name(), ": the gzip data is ",
                               result == Z_BUF_ERROR ? "cut off" : "damaged",
                               "; fetch or compress the file again");
      }
    }
    return buffer.size() - stream_.avail_out;
  }

 private:
  static constexpr size_t kInputBytes = size_t{256} << 10;

  void OfferInput() {
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = input_.size();
  }

  std::unique_ptr<Source> rest_;
  std::string input_;
  bool has_more_ = true;
  z_stream stream_{};
};

}  // namespace

absl::StatusOr<bool> Source::Append(size_t size, std::string& out) {
  const size_t start = out.size();
  out.resize(start + size);
  ASSIGN_OR_RETURN(const size_t got, Read(std::span(out).subspan(start)));
  out.resize(start + got);
  return got == size;
}

std::unique_ptr<Source> InputSource(Input input) {
  return std::make_unique<InputReader>(std::move(input));
}

std::unique_ptr<Source> StreamSource(std::istream& stream, std::string name) {
  return std::make_unique<StreamReader>(stream, std::move(name));
}

std::unique_ptr<Source> GzipSource(std::string head, std::unique_ptr<Source> rest) {
  return std::make_unique<GzipReader>(std::move(head), std::move(rest));
}

}  // namespace rowloom::format
