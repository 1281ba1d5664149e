#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <string>

#include "support/status.h"

namespace rowloom::test {

TempFolder NewTempFolder() { return Must(TempFolder::Create()); }

Path WriteFile(const Path& path, std::string_view content) {
  std::ofstream out(path, std::ios::binary);
  out << content << std::flush;
  EXPECT_TRUE(out.good()) << "cannot write " << path;
  return path;
}

void FlipByte(const Path& path, uint64_t offset) {
  std::string content = Must(ReadFile(path));
  content.at(offset) ^= 0x10;
  WriteFile(path, content);
}

std::optional<Path> DataSet(std::string_view name) {
  const char* root = std::getenv("ROWLOOM_DATA_DIR");
  if (root == nullptr || !Exists(Path(root) / name)) return std::nullopt;
  return Path(root) / name;
}

int Rounds(int brief, int at_length) {
  return std::getenv("ROWLOOM_TORTURE") == nullptr ? brief : at_length;
}

}  // namespace rowloom::test
