#include "crash/ledger.h"

#include <map>
#include <thread>

#include "rowloom/batch.h"
#include "rowloom/loader.h"
#include "rowloom/stats.h"
#include "support/videos.h"

namespace rowloom::test {
namespace {

constexpr int kLoader = kWriters - 1;
constexpr RowId kLoadedRows = 20;

RowId EntryId(int writer, int64_t n) { return n * kWriters + writer; }

Video Entry(int64_t n) {
  Video entry = Played(n);
  entry.set_title(std::string(n * 37 % 3000, 'x'));
  return entry;
}

struct Tables {
  static absl::StatusOr<Tables> Open(const Database& database) {
    ASSIGN_OR_RETURN(const auto entries, database.OpenTable<Video>("entries"));
    ASSIGN_OR_RETURN(const auto counts, database.OpenTable<Video>("counts"));
    return Tables{entries, counts};
  }

  int64_t Count(int writer) const {
    const absl::StatusOr<Video> row = writer == kLoader ? entries.Get(-1) : counts.Get(writer);
    return absl::IsNotFound(row.status()) ? 0 : Must(row).plays();
  }

  absl::Status Commit(int writer, int64_t n) const {
    if (writer == kLoader) {
      ASSIGN_OR_RETURN(Loader<Video> loader, BeginLoad(Must(entries.column("main"))));
      for (RowId id = -kLoadedRows; id < 0; ++id) RETURN_IF_ERROR(loader.Add(id, Entry(n)));
      return loader.Commit().status();
    }
    WriteBatch batch;
    batch.Put(entries, EntryId(writer, n), Entry(n), IfAbsent());
    batch.Put(counts, writer, Played(n));
    return batch.Commit().status();
  }

  Table<Video> entries;
  Table<Video> counts;
};

// How often each row was logged.
std::map<RowId, int64_t> Events(const Table<Video>& table) {
  std::map<RowId, int64_t> events;
  ChangeReader reader = table.Changes(Position{});
  for (auto batch = Must(reader.Next()); !batch.changes.empty(); batch = Must(reader.Next())) {
    for (const Change& change : batch.changes) ++events[change.id];
  }
  return events;
}

}  // namespace

void RunLedger(const Database& database,
               const std::function<bool(int, int64_t, const absl::Status&)>& report) {
  const absl::StatusOr<Tables> tables = Tables::Open(database);
  if (!tables.ok()) {
    report(0, 0, tables.status());
    return;
  }
  std::array<std::jthread, kWriters> threads;
  for (int writer = 0; writer < kWriters; ++writer) {
    threads[writer] = std::jthread([&, writer] {
      for (int64_t n = tables->Count(writer) + 1;;) {
        absl::Status status = tables->Commit(writer, n);
        // An attempt that failed on the disk has turned up after all.
        if (absl::IsAborted(status) && tables->Count(writer) == n) status = absl::OkStatus();
        if (!report(writer, n, status)) return;
        if (status.ok()) ++n;
      }
    });
  }
}

Counts CheckLedger(const Database& database, const Counts& acknowledged) {
  const Tables tables = Must(Tables::Open(database));
  Counts counts{};
  std::map<RowId, int64_t> entries;
  std::map<RowId, int64_t> entry_events;
  std::map<RowId, int64_t> count_events;
  for (int writer = 0; writer < kWriters; ++writer) {
    const int64_t count = counts[writer] = tables.Count(writer);
    EXPECT_GE(count, acknowledged[writer]) << "writer " << writer;
    if (count == 0) continue;
    if (writer == kLoader) {
      for (RowId id = -kLoadedRows; id < 0; ++id) entries[id] = entry_events[id] = count;
      continue;
    }
    count_events[writer] = count;
    for (int64_t n = 1; n <= count; ++n) {
      entries[EntryId(writer, n)] = n;
      entry_events[EntryId(writer, n)] = 1;
    }
  }

  std::map<RowId, int64_t> stored;
  EXPECT_OK(tables.entries.Scan([&](RowId id, const Video& row) { stored[id] = row.plays(); }));
  EXPECT_EQ(stored, entries);
  EXPECT_EQ(Events(tables.entries), entry_events);
  EXPECT_EQ(Events(tables.counts), count_events);
  EXPECT_OK(ReadStats(database, StatsDepth::kVerify));
  return counts;
}

}  // namespace rowloom::test
