// One suite for every engine, with std::map as the model.

#include <array>
#include <map>
#include <random>

#include "kv/engine.h"
#include "support/files.h"
#include "support/status.h"

namespace rowloom::kv {
namespace {

using test::Must;
using Model = std::map<std::string, std::string>;

Model Contents(Cursor& cursor) {
  Model model;
  for (; cursor.valid(); cursor.Next()) {
    EXPECT_TRUE(model.empty() || model.rbegin()->first < cursor.key());
    model.emplace(cursor.key(), cursor.value());
  }
  EXPECT_OK(cursor.status());
  return model;
}

enum class Kind { kMemory, kRocks };

class EngineTest : public testing::TestWithParam<Kind> {
 protected:
  // Short, so that keys collide, and with the bytes that orderings get wrong.
  std::string RandomKey() {
    constexpr char kBytes[] = {'\0', 'a', ':', '\x7f', '\x80', '\xff'};
    std::string key(1 + random_() % 3, '\0');
    for (char& byte : key) byte = kBytes[random_() % std::size(kBytes)];
    return key;
  }

  std::string RandomValue() { return random_() % 5 == 0 ? "" : Concat(random_()); }

  void WriteRandomBatch() {
    const auto batch = engine_->NewBatch();
    for (int i = random_() % 20; i > 0; --i) {
      const size_t space = random_() % 2;
      const std::string key = RandomKey();
      if (random_() % 40 == 0) {
        batch->DeleteRange(*spaces_[space], {key, key + "a"});
        models_[space].erase(models_[space].lower_bound(key),
                             models_[space].lower_bound(key + "a"));
      } else if (random_() % 3 == 0) {
        batch->Delete(*spaces_[space], key);
        models_[space].erase(key);
      } else {
        batch->Put(*spaces_[space], key, models_[space][key] = RandomValue());
      }
    }
    ASSERT_OK(batch->Commit(Sync::kNo));
  }

  void IngestRandomRuns() {
    std::vector<std::unique_ptr<kv::Run>> runs;
    std::vector<Ingestion> ingestions;
    for (const size_t space : {0, 1, 0}) {
      Model entries;
      for (int i = random_() % 30; i > 5; --i) entries[RandomKey()] = RandomValue();
      kv::Run& run = *runs.emplace_back(engine_->NewRun(folder_.path()));
      for (const auto& [key, value] : entries) {
        if (random_() % 4 == 0) {
          ASSERT_OK(run.Remove(key));
          models_[space].erase(key);
        } else {
          ASSERT_OK(run.Add(key, models_[space][key] = value));
        }
      }
      ASSERT_OK(run.Finish());
      ingestions.push_back({spaces_[space], &run});
    }
    ASSERT_OK(engine_->Ingest(ingestions));
  }

  void ExpectHolds(const Snapshot& snapshot, const Space& space, const Model& model) {
    EXPECT_EQ(Contents(*snapshot.Scan(space, {})), model);

    const auto [first, limit] = std::minmax({RandomKey(), RandomKey()});
    const Model part(model.lower_bound(first), model.lower_bound(limit));
    const auto cursor = snapshot.Scan(space, {first, limit});
    EXPECT_EQ(Contents(*cursor), part);
    const std::string target = RandomKey();
    cursor->Seek(target);
    EXPECT_EQ(Contents(*cursor), Model(part.lower_bound(target), part.end()));
    EXPECT_EQ(Must(snapshot.LastKey(space, {first, limit})),
              part.empty() ? std::nullopt : std::optional(part.rbegin()->first));

    std::vector<std::string> keys(random_() % 12);
    std::vector<std::pair<size_t, std::string>> expected;
    std::vector<std::pair<size_t, std::string>> found;
    for (size_t i = 0; i < keys.size(); ++i) {
      keys[i] = RandomKey();
      if (model.contains(keys[i])) expected.emplace_back(i, model.at(keys[i]));
    }
    EXPECT_OK(snapshot.Get(space, std::vector<std::string_view>(keys.begin(), keys.end()),
                           [&](size_t i, std::string_view value) {
                             found.emplace_back(i, value);
                             return absl::OkStatus();
                           }));
    EXPECT_EQ(found, expected);
  }

  std::mt19937 random_{1};
  TempFolder folder_ = test::NewTempFolder();
  std::shared_ptr<Engine> engine_ = GetParam() == Kind::kMemory
                                        ? NewMemoryEngine()
                                        : Must(OpenRocksEngine(folder_.path() / "db", {}));
  std::array<const Space*, 2> spaces_ = {Must(engine_->OpenSpace("a")),
                                         Must(engine_->OpenSpace("b"))};
  std::array<Model, 2> models_;
};

TEST_P(EngineTest, EverySnapshotKeepsWhatTheModelHeld) {
  std::vector<std::pair<std::unique_ptr<const Snapshot>, std::array<Model, 2>>> held;
  for (int step = 0; step < 200; ++step) {
    step % 10 == 9 ? IngestRandomRuns() : WriteRandomBatch();
    held.emplace_back(engine_->NewSnapshot(), models_);
    if (held.size() > 4) held.erase(held.begin() + random_() % held.size());
    for (const auto& [snapshot, models] : held) {
      for (const size_t space : {0, 1}) ExpectHolds(*snapshot, *spaces_[space], models[space]);
    }
    ASSERT_FALSE(HasFailure()) << "at step " << step;
  }
}

TEST_P(EngineTest, NothingShowsBeforeItsCommit) {
  const auto batch = engine_->NewBatch();
  batch->Put(*spaces_[0], "a", "1");
  const auto run = engine_->NewRun(folder_.path());
  ASSERT_OK(run->Add("b", "2"));
  ASSERT_OK(run->Finish());
  EXPECT_EQ(Contents(*engine_->NewSnapshot()->Scan(*spaces_[0], {})), Model());
}

TEST_P(EngineTest, ARunRefusesKeysOutOfOrder) {
  const auto run = engine_->NewRun(folder_.path());
  ASSERT_OK(run->Add("b", ""));
  EXPECT_TRUE(test::Fails(run->Add("b", ""), absl::StatusCode::kInvalidArgument));
  EXPECT_TRUE(test::Fails(run->Add("a", ""), absl::StatusCode::kInvalidArgument));
}

TEST_P(EngineTest, ASnapshotOutlivesTheEnginesHandle) {
  WriteRandomBatch();
  EXPECT_EQ(Must(engine_->OpenSpace("a")), spaces_[0]);
  const auto snapshot = engine_->NewSnapshot();
  engine_.reset();
  ExpectHolds(*snapshot, *spaces_[0], models_[0]);
}

INSTANTIATE_TEST_SUITE_P(Engines, EngineTest, testing::Values(Kind::kMemory, Kind::kRocks),
                         [](const auto& info) { return info.index == 0 ? "Memory" : "Rocks"; });

}  // namespace
}  // namespace rowloom::kv
