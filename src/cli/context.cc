#include "cli/context.h"

namespace rowloom::cli {

absl::Status Context::Flush() {
  if (written_.ok() && !pending_.empty()) written_ = terminal_.WriteOutput(pending_);
  pending_.clear();
  return written_;
}

void Context::Tell(const std::string& message) const {
  terminal_.WriteError("rowloom: " + message + "\n");
}

std::streamsize Context::xsputn(const char* bytes, std::streamsize size) {
  constexpr size_t kBufferBytes = size_t{64} << 10;
  pending_.append(bytes, size);
  return pending_.size() < kBufferBytes || Flush().ok() ? size : 0;
}

Context::int_type Context::overflow(int_type character) {
  const char byte = traits_type::to_char_type(character);
  return xsputn(&byte, 1) == 1 ? character : traits_type::eof();
}

}  // namespace rowloom::cli
