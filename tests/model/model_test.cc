// Threads do random things at once, and note what they were told. Afterwards the commits are
// replayed in the order of their positions on a map, which must explain every answer.

#include <atomic>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "rowloom/batch.h"
#include "rowloom/loader.h"
#include "rowloom/maintenance.h"
#include "support/files.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

constexpr int kThreads = 6;
constexpr RowId kRows = 12;

// Each write stores a number that no other does. An absent cell is 0.
using Cells = std::map<RowId, int64_t>;

struct Applied {
  Cells expected;  // By its conditions.
  Cells written;
  std::optional<uint64_t> load_begun;  // A load spares what was written after it began.
};

// Something that must have been true of the cells at one position between two.
struct Claim {
  uint64_t from = 0;
  uint64_t to = 0;
  Cells cells;
  bool equal = true;  // Otherwise, at least one differs.
};

class History {
 public:
  explicit History(const DatabaseOptions& options)
      : db_(Must(Database::Open(folder_.path(), options))) {}

  void Act(std::mt19937& random) {
    std::set<RowId> distinct;
    for (size_t n = 1 + random() % 3; n > 0; --n) distinct.insert(random() % kRows);
    const std::vector<RowId> ids(distinct.begin(), distinct.end());
    const size_t action = random() % 100;
    if (action < 30) return CompareAndSwap(ids, action < 8);
    if (action < 50) return Put(ids[0], action < 40);
    if (action < 65) return Update(ids[0]);
    if (action < 80) return Scan();
    if (action < 81) return Load(ids);
    if (action < 82) {
      ASSERT_OK(PurgeTombstones(videos_, absl::InfiniteFuture()));
    }
    if (action == 82) {
      ASSERT_OK(Maintain(db_));
    }
    Read(ids);
  }

  void Check() const {
    std::map<uint64_t, std::set<RowId>> logged;
    ChangeReader log = videos_.Changes();
    for (auto batch = Must(log.Next()); !batch.changes.empty(); batch = Must(log.Next())) {
      for (const Change& change : batch.changes) logged[change.position.sequence].insert(change.id);
    }
    ASSERT_EQ(commits_.size(), Now());
    ASSERT_EQ(logged.size(), Now());

    std::vector<Cells> states(1);
    for (RowId id = 0; id < kRows; ++id) states[0][id] = 0;
    for (const auto& [sequence, commit] : commits_) {
      ASSERT_TRUE(Holds(states.back(), commit.expected)) << "commit " << sequence;
      Cells next = states.back();
      size_t changed = 0;
      for (const auto& [id, value] : commit.written) {
        if (commit.load_begun.has_value() && !logged[sequence].contains(id)) continue;
        for (uint64_t other = commit.load_begun.value_or(sequence) + 1; other < sequence; ++other) {
          ASSERT_FALSE(logged[other].contains(id)) << "load " << sequence << " overwrote " << other;
        }
        next[id] = value;
        changed += logged[sequence].count(id);
      }
      ASSERT_EQ(changed, logged[sequence].size());
      ASSERT_TRUE(commit.load_begun.has_value() || changed == commit.written.size());
      states.push_back(std::move(next));
    }
    for (const Claim& claim : claims_) {
      ASSERT_TRUE(
          std::any_of(states.begin() + claim.from, states.begin() + claim.to + 1,
                      [&](const Cells& state) { return Holds(state, claim.cells) == claim.equal; }))
          << "between " << claim.from << " and " << claim.to;
    }
  }

 private:
  static bool Holds(const Cells& state, const Cells& cells) {
    return std::ranges::all_of(cells,
                               [&](auto cell) { return state.at(cell.first) == cell.second; });
  }

  uint64_t Now() const { return db_.position().sequence; }

  void Note(Claim claim) {
    const std::lock_guard lock(mutex_);
    claims_.push_back(std::move(claim));
  }

  void Note(const absl::StatusOr<Position>& at, Applied commit) {
    const std::lock_guard lock(mutex_);
    EXPECT_TRUE(commits_.emplace(Must(at).sequence, std::move(commit)).second);
  }

  std::pair<Cells, std::vector<std::optional<Cell<Video>>>> Read(const std::vector<RowId>& ids) {
    const uint64_t from = Now();
    auto cells = Must(stats_.MultiGet(ids));
    Cells seen;
    for (size_t i = 0; i < ids.size(); ++i) seen[ids[i]] = cells[i] ? cells[i]->value.plays() : 0;
    Note({from, Now(), seen});
    return {seen, std::move(cells)};
  }

  void Scan() {
    const Snapshot snapshot = db_.snapshot();
    std::this_thread::yield();
    Cells seen;
    for (RowId id = 0; id < kRows; ++id) {
      seen[id] = stats_.Get(id, {snapshot}).value_or(Cell<Video>()).value.plays();
    }
    const auto same = [&](RowId id, const Video& row) { EXPECT_EQ(row.plays(), seen[id]); };
    ASSERT_OK(stats_.Scan(same, {snapshot}));
    Note({snapshot.position().sequence, snapshot.position().sequence, seen});
  }

  void CompareAndSwap(const std::vector<RowId>& ids, bool deletes) {
    const auto [seen, cells] = Read(ids);
    Applied commit{.expected = seen};
    WriteBatch batch;
    for (size_t i = 0; i < ids.size(); ++i) {
      const WriteOptions unchanged = !cells[i]    ? IfAbsent()
                                     : i % 2 == 0 ? IfVersion(cells[i]->version)
                                                  : IfEqual(cells[i]->value);
      if (deletes && cells[i].has_value()) {
        commit.written[ids[i]] = 0;
        batch.Delete(stats_, ids[i], unchanged);
      } else {
        batch.Put(stats_, ids[i], Played(commit.written[ids[i]] = ++last_value_), unchanged);
      }
    }
    const uint64_t from = Now();
    const absl::StatusOr<Position> at = batch.Commit();
    absl::IsAborted(at.status()) ? Note({from, Now(), seen, /*equal=*/false}) : Note(at, commit);
  }

  void Put(RowId id, bool patch) {
    const Video row = Played(++last_value_);
    Note(patch ? stats_.Patch(id, row, {"plays"}) : stats_.Put(id, row),
         {.written = {{id, row.plays()}}});
  }

  void Update(RowId id) {
    Applied commit;
    const auto at = stats_.Update(id, [&](Video& row) {
      commit.expected[id] = row.plays();
      row.set_plays(commit.written[id] = ++last_value_);
    });
    Note(at, commit);
  }

  void Load(const std::vector<RowId>& ids) {
    Loader<Video> loader = Must(BeginLoad(stats_));
    Applied commit{.load_begun = Now()};
    for (const RowId id : ids)
      ASSERT_OK(loader.Add(id, Played(commit.written[id] = ++last_value_)));
    const LoadReport report = Must(loader.Commit());
    if (report.spared < ids.size()) Note(report.position, commit);
  }

  const TempFolder folder_ = NewTempFolder();
  const Database db_;
  const Table<Video> videos_ = OpenVideos(db_);
  const Column<Video> stats_ = Must(videos_.column("stats"));
  std::atomic<int64_t> last_value_ = 0;

  std::mutex mutex_;
  std::map<uint64_t, Applied> commits_;  // Guarded by mutex_.
  std::vector<Claim> claims_;            // Guarded by mutex_.
};

TEST(Model, ExplainsEveryAnswerToConcurrentThreads) {
  for (int round = 0; round < Rounds(4, 100); ++round) {
    History history(
        {.durability = round % 2 == 0 ? Durability::kSynced : Durability::kMayLoseWritesOnPowerLoss,
         .memory_bytes = size_t{1} << (round % 4 < 2 ? 26 : 16)});
    {
      std::vector<std::jthread> threads(kThreads);
      for (int t = 0; t < kThreads; ++t) {
        threads[t] = std::jthread([&, t] {
          std::mt19937 random(round * kThreads + t);
          for (int step = 0; step < (round % 2 == 0 ? 100 : 400); ++step) history.Act(random);
        });
      }
    }
    history.Check();
    ASSERT_FALSE(HasFailure()) << "in round " << round;
  }
}

}  // namespace
}  // namespace rowloom::test
