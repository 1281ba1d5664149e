#include "base/checked_file.h"

#include <random>

#include "support/files.h"
#include "support/status.h"

namespace rowloom {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

constexpr FileFormat kFormat{1000, 3, "sample"};

std::string RandomBytes(size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class CheckedFileTest : public testing::Test {
 protected:
  TempFolder folder_ = test::NewTempFolder();
  Path path_ = folder_.path() / "file";
};

TEST_F(CheckedFileTest, RoundTripsAroundBlockAndBufferSizes) {
  for (const size_t size : {0, 1, 16383, 16384, 16385, 262144, 700001}) {
    const std::string bytes = RandomBytes(size);
    CheckedFileWriter on_disk(path_, kFormat);
    CheckedFileWriter in_memory;
    for (CheckedFileWriter* writer : {&on_disk, &in_memory}) {
      writer->Append(bytes.substr(0, size / 3));
      writer->Append(bytes.substr(size / 3));
      EXPECT_EQ(writer->size(), size);
      const CheckedFile file = Must(writer->Finish());
      EXPECT_TRUE(Must(file.ReadAll()) == bytes) << size;
      EXPECT_EQ(reinterpret_cast<uintptr_t>(Must(file.ReadAll()).data()) % 64, 0);
    }
  }
}

TEST_F(CheckedFileTest, SlicesCountFromTheirStartAndStayInBounds) {
  ASSERT_OK(WriteCheckedFile(path_, kFormat, "0123456789"));
  const CheckedFile slice = Must(Must(CheckedFile::Open(path_, kFormat)).Slice(2, 5));
  EXPECT_EQ(Must(slice.Read(1, 4)), "3456");
  EXPECT_TRUE(Fails(slice.Read(1, 5), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(slice.Read(1, UINT64_MAX), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(slice.ReadArray<uint32_t>(0, 1), StatusCode::kDataLoss));
}

TEST_F(CheckedFileTest, EveryFlippedByteAndEveryCutIsDataLoss) {
  ASSERT_OK(WriteCheckedFile(path_, kFormat, RandomBytes(40)));
  const std::string whole = Must(ReadFile(path_));
  for (size_t at = 0; at < whole.size(); ++at) {
    test::FlipByte(test::WriteFile(path_, whole), at);
    EXPECT_TRUE(Fails(ReadCheckedFile(path_, kFormat), StatusCode::kDataLoss, path_)) << at;
    test::WriteFile(path_, whole.substr(0, at));
    EXPECT_TRUE(Fails(ReadCheckedFile(path_, kFormat), StatusCode::kDataLoss, path_)) << at;
  }
}

TEST_F(CheckedFileTest, ChecksOnlyTheBlocksThatAreRead) {
  ASSERT_OK(WriteCheckedFile(path_, kFormat, RandomBytes(40000)));
  test::FlipByte(path_, 20000);
  const CheckedFile file = Must(CheckedFile::Open(path_, kFormat));
  EXPECT_OK(file.Read(0, 16384));
  EXPECT_TRUE(Fails(file.Read(16380, 5), StatusCode::kDataLoss));
}

TEST_F(CheckedFileTest, RefusesOtherKindsAndVersionsByName) {
  ASSERT_OK(WriteCheckedFile(path_, kFormat, "x"));
  EXPECT_TRUE(Fails(CheckedFile::Open(path_, {1001, 3, "other"}), StatusCode::kDataLoss, "other"));
  EXPECT_TRUE(Fails(CheckedFile::Open(path_, {1000, 2, "sample"}), StatusCode::kFailedPrecondition,
                    "sample format 3"));
}

TEST_F(CheckedFileTest, AnUnfinishedWriterLeavesTheOldFile) {
  ASSERT_OK(WriteCheckedFile(path_, kFormat, "old"));
  CheckedFileWriter(path_, kFormat).Append(RandomBytes(300000));
  EXPECT_EQ(Must(ReadCheckedFile(path_, kFormat)), "old");
  EXPECT_THAT(Must(ListFolder(folder_.path())), testing::ElementsAre("file"));
}

}  // namespace
}  // namespace rowloom
