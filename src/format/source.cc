#include "format/source.h"

#include <unicode/ucnv.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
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

// Turns the bytes of another source into its own.
class Filter : public Source {
 public:
  Filter(std::string head, std::unique_ptr<Source> rest)
      : Source(rest->name()), rest_(std::move(rest)), input_(std::move(head)) {}

 protected:
  // The bytes that are not consumed yet. Empty only at the end.
  absl::StatusOr<std::span<char>> Pending() {
    constexpr size_t kInputBytes = size_t{256} << 10;
    if (consumed_ == input_.size() && has_more_) {
      input_.clear();
      consumed_ = 0;
      ASSIGN_OR_RETURN(has_more_, rest_->Append(kInputBytes, input_));
    }
    return std::span(input_).subspan(consumed_);
  }

  void Consume(size_t size) { consumed_ += size; }

  absl::Status Broken(std::string_view compression, std::string_view how) const {
    return InvalidArgument(name(), ": the ", compression, " data is ", how,
                           "; fetch or compress the file again");
  }

 private:
  std::unique_ptr<Source> rest_;
  std::string input_;
  size_t consumed_ = 0;
  bool has_more_ = true;
};

class GzipReader : public Filter {
 public:
  GzipReader(std::string head, std::unique_ptr<Source> rest)
      : Filter(std::move(head), std::move(rest)) {
    constexpr int kGzipWrapper = 16;
    inflateInit2(&stream_, MAX_WBITS + kGzipWrapper);  // If this fails, so does inflate.
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = buffer.size();
    while (stream_.avail_out > 0) {
      ASSIGN_OR_RETURN(const std::span<char> input, Pending());
      if (input.empty() && stream_.total_in == 0) break;
      stream_.next_in = reinterpret_cast<Bytef*>(input.data());
      stream_.avail_in = input.size();
      const int result = inflate(&stream_, Z_NO_FLUSH);
      Consume(input.size() - stream_.avail_in);
      if (result == Z_STREAM_END) {
        inflateReset(&stream_);  // Gzip files that were joined are one gzip file.
      } else if (result != Z_OK) {
        return Broken("gzip", result == Z_BUF_ERROR ? "cut off" : "damaged");
      }
    }
    return buffer.size() - stream_.avail_out;
  }

 private:
  z_stream stream_{};
};

class ZstdReader : public Filter {
 public:
  using Filter::Filter;

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    while (out.pos < out.size) {
      ASSIGN_OR_RETURN(const std::span<char> input, Pending());
      if (input.empty() && !in_frame_) break;
      ZSTD_inBuffer in{input.data(), input.size(), 0};
      const size_t before = out.pos;
      const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      Consume(in.pos);
      if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
        return Broken("zstd", "packed with a window over 128 MiB, which is the limit");
      }
      if (ZSTD_isError(result) != 0) return Broken("zstd", "damaged");
      in_frame_ = result != 0;
      if (in_frame_ && input.empty() && out.pos == before) return Broken("zstd", "cut off");
    }
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
};

class Decoder : public Filter {
 public:
  using Filter::Filter;

  absl::Status Open(const std::string& encoding) {
    encoding_ = encoding;
    UErrorCode error = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &error));
    to_.adoptInstead(ucnv_open("UTF-8", &error));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &error);
    if (error <= U_ZERO_ERROR) return absl::OkStatus();
    return InvalidArgument("there is no encoding ", Quoted(encoding),
                           "; use a name such as gb18030, windows-1252 or utf-16");
  }

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    char* out = buffer.data();
    char* const end = out + buffer.size();
    while (out < end && !ended_) {
      ASSIGN_OR_RETURN(const std::span<char> input, Pending());
      const char* in = input.data();
      const char* const start = out;
      UErrorCode error = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, end, &in, in + input.size(),
                     pivot_.data(), &pivot_read_, &pivot_write_, pivot_.data() + pivot_.size(),
                     /*reset=*/0, /*flush=*/static_cast<UBool>(input.empty()), &error);
      Consume(in - input.data());
      line_ += std::ranges::count(start, out, '\n');
      if (error == U_BUFFER_OVERFLOW_ERROR) break;
      if (error > U_ZERO_ERROR) {
        return InvalidArgument(name(), ":", line_, ": the text is not ", encoding_,
                               "; pass the --encoding that the file was saved in");
      }
      ended_ = input.empty();
    }
    return out - buffer.data();
  }

 private:
  std::string encoding_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};  // ICU converts by way of UTF-16.
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
  uint64_t line_ = 1;
  bool ended_ = false;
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

std::unique_ptr<Source> ZstdSource(std::string head, std::unique_ptr<Source> rest) {
  return std::make_unique<ZstdReader>(std::move(head), std::move(rest));
}

absl::StatusOr<std::unique_ptr<Source>> DecodedSource(std::string head,
                                                      std::unique_ptr<Source> rest,
                                                      const std::string& encoding) {
  auto decoder = std::make_unique<Decoder>(std::move(head), std::move(rest));
  RETURN_IF_ERROR(decoder->Open(encoding));
  return decoder;
}

}  // namespace rowloom::format
