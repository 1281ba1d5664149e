// The stored bytes, spelled out. A change here breaks every database that exists.

#include "absl/strings/escaping.h"
#include "store/access.h"
#include "store/cell/cell.h"
#include "support/videos.h"

namespace rowloom::store {
namespace {

using test::Must;
using testing::ElementsAre;

// Each entry as "key value", in hexadecimal.
std::vector<std::string> Dump(const State& state, const kv::Space& space) {
  std::vector<std::string> entries;
  for (auto cursor = state.snapshot->Scan(space, {}); cursor->valid(); cursor->Next()) {
    entries.push_back(absl::BytesToHexString(ToAbsl(cursor->key())) + " " +
                      absl::BytesToHexString(ToAbsl(cursor->value())));
  }
  return entries;
}

TEST(Golden, CellsAndEvents) {
  const auto clock = [] { return absl::FromUnixMicros(1000); };
  const Database db = Must(Database::InMemory({.clock = clock}));
  const auto videos = test::OpenVideos(db);
  const auto fs = Must(videos.column("fs"));
  ASSERT_OK(fs.Put(1234567890, test::Titled("hi")));
  ASSERT_OK(fs.Put(-2, test::Titled("")));
  ASSERT_OK(fs.Delete(-2));
  ASSERT_OK(Must(videos.column("stats")).Put(1234567890, test::Played(300)));

  const Store& store = *Access::StoreOf(db);
  const auto state = store.state();
  // clang-format off
  EXPECT_THAT(Dump(*state, *state->FindTable("videos")->home->space),
              ElementsAre(
                  // id, colon, column; size of the metadata, version, write time, payload or tombstone
                  "00000000499602d2" "3a" "6673 " "05" "0801" "18d00f" "12026869",
                  "00000000499602d2" "3a" "7374617473 " "05" "0804" "18d00f" "28ac02",
                  "fffffffffffffffe" "3a" "6673 " "07" "0803" "18d00f" "2001"));
  EXPECT_THAT(Dump(*state, store.log()),
              ElementsAre(
                  // table, sequence, chunk; time; id, one column, its index
                  "01" "0000000000000001" "00000000 " "d00f" "a48bb09909" "01" "00",
                  "01" "0000000000000002" "00000000 " "d00f" "03" "01" "00",
                  "01" "0000000000000003" "00000000 " "d00f" "03" "01" "00",
                  "01" "0000000000000004" "00000000 " "d00f" "a48bb09909" "01" "01"));
  // clang-format on
}

TEST(Golden, AReaderSkipsUnknownMetadataAndRefusesCuts) {
  // Version 9, a fixed64 in field 5, then the payload.
  const std::string value = "\x0b\x08\x09\x29........payload";
  StoredCell cell;
  ASSERT_TRUE(ParseCellValue(value, cell));
  EXPECT_EQ(cell.version, 9);
  EXPECT_EQ(cell.payload, "payload");
  for (size_t size = 0; size < 12; ++size) {
    EXPECT_FALSE(ParseCellValue(std::string_view(value).substr(0, size), cell)) << size;
  }
}

}  // namespace
}  // namespace rowloom::store
