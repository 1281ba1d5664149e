// Where an input's bytes come from.

#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "base/files.h"
#include "rowloom/input.h"

namespace rowloom::format {

// Read once, from front to back, so it may be a pipe.
class Source {
 public:
  virtual ~Source() = default;

  // For messages.
  const std::string& name() const { return name_; }

  // Fills `buffer`, and returns the number of bytes, which is smaller only at the end.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;

  // Reads `size` more bytes onto the end of `out`. Returns false if the source ended first.
  absl::StatusOr<bool> Append(size_t size, std::string& out);

 protected:
  explicit Source(std::string name) : name_(std::move(name)) {}

 private:
  std::string name_;
};

std::unique_ptr<Source> InputSource(Input input);
// The stream must outlive the source.
std::unique_ptr<Source> StreamSource(std::istream& stream, std::string name);
// Inflates gzip data, of which `head` was already read from `rest`. Data that is damaged or cut
// off is an error.
std::unique_ptr<Source> GzipSource(std::string head, std::unique_ptr<Source> rest);
// The same for zstd.
std::unique_ptr<Source> ZstdSource(std::string head, std::unique_ptr<Source> rest);
// The same for text in the named encoding, which becomes UTF-8.
absl::StatusOr<std::unique_ptr<Source>> DecodedSource(std::string head,
                                                      std::unique_ptr<Source> rest,
                                                      const std::string& encoding);

}  // namespace rowloom::format
