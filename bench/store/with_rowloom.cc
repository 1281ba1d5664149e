#include <ostream>

#include "rowloom/batch.h"
#include "rowloom/view.h"
#include "store/contender.h"

namespace rowloom::store_bench {
namespace {

class Discard : public std::streambuf {
  std::streamsize xsputn(const char* /*bytes*/, std::streamsize size) override { return size; }
};

class WithRowloom : public Contender {
 public:
  explicit WithRowloom(const Setup& setup) : videos_(Open(setup)) {
    for (const std::string_view name : kColumns) columns_.push_back(videos_.column(name).value());
  }

  void Insert(RowId first, std::span<const Cells> rows) override {
    WriteBatch batch;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < columns_.size(); ++i)
        batch.Put(columns_[i], first + row, rows[row][i]);
    }
    batch.Commit().value();
  }

  Job NewUpdater() override {
    return [&stats = columns_[1]](std::span<const RowId> ids) {
      const auto play = [](Video& video) { video.set_plays(video.plays() + 1); };
      if (ids.size() == 1) stats.Update(ids[0], play).value();
      while (ids.size() > 1) {
        auto cells = stats.MultiGet(ids).value();
        WriteBatch batch;
        for (size_t i = 0; i < ids.size(); ++i) {
          play(cells[i]->value);
          batch.Put(stats, ids[i], cells[i]->value, IfVersion(cells[i]->version));
        }
        const absl::StatusOr<Position> at = batch.Commit();
        if (absl::IsAborted(at.status())) continue;
        at.value();
        break;
      }
      return ids.size();
    };
  }

  Job NewReader() override {
    return [this, row = Video()](std::span<const RowId> ids) mutable {
      if (ids.size() == 1) return videos_.GetInto(ids[0], row).ok() ? Digest(row) : 0;
      uint64_t digest = 0;
      const auto rows = videos_.MultiGet(ids).value();
      for (const std::optional<Video>& found : rows) digest += Digest(*found);
      return digest;
    };
  }

  void ScanOneRow() override {
    videos_.ScanBytes([](RowId /*id*/, std::string_view /*row*/) { return false; }).IgnoreError();
    videos_.Changes(videos_.database().position()).Next().value();
  }

  uint64_t Export(ExportForm form, int threads) override {
    const View<Video> view = OpenView(videos_).value();
    const std::vector<ScanOptions> parts = view.Split(threads).value();
    return SumOverThreads(static_cast<int>(parts.size()), [&](int part) {
      if (form == ExportForm::kJson) {
        Discard discard;
        std::ostream out(&discard);
        return view.Export(out, parts[part]).value();
      }
      uint64_t rows = 0;
      const auto count = [&](RowId /*id*/, const auto& /*row*/) { return ++rows > 0; };
      const absl::Status scanned = form == ExportForm::kBytes ? view.ScanBytes(count, parts[part])
                                                              : view.Scan(count, parts[part]);
      return scanned.ok() ? rows : 0;
    });
  }

 private:
  static Table<Video> Open(const Setup& setup) {
    const TableOptions layout{.columns = {{"text", {"title", "uname"}},
                                          {"stats", {"plays", "likes"}},
                                          {"labels", {"labels"}},
                                          {"embedding", {"embedding"}}}};
    const DatabaseOptions options{.durability = setup.durability,
                                  .memory_bytes = setup.memory_bytes};
    return Database::Open(setup.folder / "rowloom", options)
        .value()
        .OpenTable<Video>("videos", layout)
        .value();
  }

  Table<Video> videos_;
  std::vector<Column<Video>> columns_;
};

}  // namespace

std::unique_ptr<Contender> OpenWithRowloom(const Setup& setup) {
  return std::make_unique<WithRowloom>(setup);
}

}  // namespace rowloom::store_bench
