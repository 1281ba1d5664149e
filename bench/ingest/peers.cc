#include "ingest/peers.h"

#include <csv.h>
#include <google/protobuf/util/json_util.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "base/bytes.h"
#include "base/executor.h"
#include "base/status.h"
#include "ingest/ingest_rows.pb.h"

namespace rowloom::ingest_bench {
namespace {

namespace pb = google::protobuf;

absl::Status FromRocks(const rocksdb::Status& status) {
  return status.ok() ? absl::OkStatus() : Internal(status.ToString());
}

// Rowloom's compression, filter and checksum, so that the files serve reads equally well.
absl::StatusOr<std::unique_ptr<rocksdb::DB>> OpenRocksDb(const Path& folder) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.IncreaseParallelism(2 * ThreadCount(0));
  options.max_write_buffer_number = 4;
  options.compression = rocksdb::kLZ4Compression;
  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
#if ROCKSDB_MAJOR >= 11
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  RETURN_IF_ERROR(FromRocks(rocksdb::DB::Open(options, folder, &db)));
  return std::unique_ptr<rocksdb::DB>(std::exchange(db, nullptr));
}

class BatchWriter {
 public:
  explicit BatchWriter(rocksdb::DB& db) : db_(db) {}

  void Add(int64_t id, const pb::Message& row) {
    constexpr size_t kBatchBytes = size_t{256} << 10;
    key_.clear();
    AppendBigEndian64(key_, id);
    row.SerializeToString(&value_);
    status_.Update(FromRocks(batch_.Put(key_, value_)));
    if (batch_.GetDataSize() >= kBatchBytes) Flush().IgnoreError();
  }

  // Returns the first failure so far.
  absl::Status Flush() {
    rocksdb::WriteOptions options;
    options.disableWAL = true;
    options.memtable_insert_hint_per_batch = true;
    status_.Update(FromRocks(db_.Write(options, &batch_)));
    batch_.Clear();
    return status_;
  }

 private:
  rocksdb::DB& db_;
  rocksdb::WriteBatch batch_;
  std::string key_;
  std::string value_;
  absl::Status status_;
};

using LoadLines = std::function<absl::Status(std::string_view lines, BatchWriter& writer)>;

// Gives each core an equal run of the file's lines.
absl::Status LoadInParallel(std::string_view text, const Path& folder, const LoadLines& load) {
  ASSIGN_OR_RETURN(const auto db, OpenRocksDb(folder));
  std::vector<std::future<absl::Status>> parts;
  for (int left = ThreadCount(0); left > 0 && !text.empty(); --left) {
    const std::string_view lines = text.substr(0, text.find('\n', (text.size() - 1) / left) + 1);
    text.remove_prefix(lines.size());
    parts.push_back(std::async(std::launch::async, [&db, &load, lines] {
      BatchWriter writer(*db);
      RETURN_IF_ERROR(load(lines, writer));
      return writer.Flush();
    }));
  }
  for (std::future<absl::Status>& part : parts) RETURN_IF_ERROR(part.get());
  return FromRocks(db->Flush(rocksdb::FlushOptions()));
}

// What libcsv's callbacks work on.
struct UserRows {
  template <typename Number>
  static Number Parse(std::string_view text) {
    Number number{};
    std::from_chars(text.begin(), text.end(), number);
    return number;
  }

  static void TakeCell(void* bytes, size_t size, void* self) {
    auto& rows = *static_cast<UserRows*>(self);
    const std::string_view text(static_cast<const char*>(bytes), size);
    switch (rows.column++) {
      case 0: rows.user.set_id(Parse<int64_t>(text)); break;
      case 1: rows.user.set_age(Parse<int64_t>(text)); break;
      case 2: rows.user.mutable_city()->assign(text); break;
      case 3: rows.user.set_spend(Parse<double>(text)); break;
      default: rows.user.set_plays(Parse<int64_t>(text));
    }
  }

  static void EndRow(int /*line_end*/, void* self) {
    auto& rows = *static_cast<UserRows*>(self);
    rows.writer.Add(rows.user.id(), rows.user);
    rows.column = 0;
  }

  BatchWriter& writer;
  User user;
  int column = 0;
};

absl::Status RunDuckDb(const std::string& sql) {
  FILE* shell = popen("duckdb -bail >/dev/null", "w");
  if (shell == nullptr) return ErrnoError("run", "duckdb");
  std::fputs(sql.c_str(), shell);
  return pclose(shell) == 0 ? absl::OkStatus() : Internal("duckdb failed on ", sql);
}

std::string Attach(const Path& folder) {
  return Concat("ATTACH '", (folder / "users.duckdb").string(), "' AS db; USE db;\n");
}

}  // namespace

void Digest::Add(const pb::Message& row) {
  ++rows;
  hash += std::hash<std::string>()(row.SerializeAsString());
}

absl::Status LoadJsonWithProtobuf(const Path& file, const pb::Message& prototype,
                                  const Path& folder) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  const pb::FieldDescriptor* id = prototype.GetDescriptor()->FindFieldByNumber(1);
  return LoadInParallel(text, folder, [&](std::string_view lines, BatchWriter& writer) {
    const std::unique_ptr<pb::Message> row(prototype.New());
    while (!lines.empty()) {
      const size_t size = lines.find('\n');
      const auto parsed = pb::util::JsonStringToMessage({lines.data(), size}, row.get());
      if (!parsed.ok()) return InvalidArgument(parsed.ToString());
      writer.Add(row->GetReflection()->GetInt64(*row, id), *row);
      lines.remove_prefix(size + 1);
    }
    return absl::OkStatus();
  });
}

absl::Status LoadUsersWithLibcsv(const Path& file, const Path& folder) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  const std::string_view body = std::string_view(text).substr(text.find('\n') + 1);
  return LoadInParallel(body, folder, [](std::string_view lines, BatchWriter& writer) {
    csv_parser parser{};
    csv_init(&parser, 0);
    UserRows rows{writer};
    const size_t parsed =
        csv_parse(&parser, lines.data(), lines.size(), UserRows::TakeCell, UserRows::EndRow, &rows);
    csv_free(&parser);
    return parsed == lines.size() ? absl::OkStatus() : InvalidArgument("libcsv failed");
  });
}

absl::StatusOr<Digest> DigestOfRocksDb(const Path& folder, const pb::Message& prototype) {
  ASSIGN_OR_RETURN(const auto db, OpenRocksDb(folder));
  const std::unique_ptr<pb::Message> row(prototype.New());
  const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator(rocksdb::ReadOptions()));
  Digest digest;
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    if (!row->ParseFromString(cursor->value().ToString())) return DataLoss("a row is malformed");
    digest.Add(*row);
  }
  RETURN_IF_ERROR(FromRocks(cursor->status()));
  return digest;
}

bool HasDuckDb() { return std::system("command -v duckdb >/dev/null") == 0; }

absl::Status LoadUsersWithDuckDb(const Path& file, const Path& folder) {
  return RunDuckDb(Concat(Attach(folder),
                          "SET preserve_insertion_order = false;\n"
                          "CREATE TABLE users (id BIGINT PRIMARY KEY, age BIGINT, city VARCHAR, "
                          "spend DOUBLE, plays BIGINT);\n"
                          "COPY users FROM '",
                          file.string(),
                          "' (HEADER, AUTO_DETECT false);\n"
                          "CHECKPOINT;\n"));
}

absl::Status ExportUsersFromDuckDb(const Path& folder, const Path& json_file) {
  return RunDuckDb(
      Concat(Attach(folder), "COPY users TO '", json_file.string(), "' (FORMAT json);\n"));
}

}  // namespace rowloom::ingest_bench
