#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "base/checked_file.h"
#include "base/hash.h"
#include "base/status.h"
#include "store/layout.h"
#include "store/log/change_log.h"
#include "store/upkeep/upkeep.h"
#include "store/write/writer.h"

namespace rowloom::store {
namespace {

absl::Status PrepareFolder(const Path& folder, bool create) {
  if (Exists(folder / kFormatFile)) return absl::OkStatus();
  if (!create) return NotFound("there is no database in ", folder.string());
  RETURN_IF_ERROR(CreateFolders(folder));
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder));
  if (names.empty() || Exists(folder / kOwnerFile)) return absl::OkStatus();
  return FailedPrecondition(folder.string(), " is not a database and holds other files, such as ",
                            Quoted(names[0]), "; choose a new or empty folder");
}

absl::StatusOr<File> TakeOwnership(const Path& folder) {
  ASSIGN_OR_RETURN(File file, File::Open(folder / kOwnerFile, O_RDWR | O_CREAT));
  ASSIGN_OR_RETURN(const bool locked, file.TryLock());
  if (!locked) {
    ASSIGN_OR_RETURN(const std::string owner, ReadFile(file.path()));
    return Unavailable("the database in ", folder.string(), " is held by ",
                       owner.empty() ? "another process" : owner,
                       "; one process at a time can open it");
  }
  if (ftruncate(file.descriptor(), 0) != 0) return ErrnoError("write", file.path());
  // Only a courtesy to the next opener, so a full disk must not keep the database shut.
  file.Write(Concat("process ", getpid())).IgnoreError();
  return file;
}

absl::Status ReadMeta(const kv::Snapshot& snapshot, const kv::Space& meta, History& history,
                      std::vector<Schema>& schemas) {
  const std::unique_ptr<kv::Cursor> cursor = snapshot.Scan(meta, {});
  for (; cursor->valid(); cursor->Next()) {
    const std::string_view key = cursor->key();
    const std::string_view value = cursor->value();
    if (key.starts_with(static_cast<char>(MetaKey::kSchema))) {
      ASSIGN_OR_RETURN(Schema schema, ParseSchema(value));
      schemas.push_back(std::move(schema));
    } else if (key.starts_with(static_cast<char>(MetaKey::kEpoch))) {
      if (key.size() != 9 || value.size() != 8 || history.empty() != (key == EpochKey(0))) {
        return DataLoss("the list of epochs is malformed");
      }
      history.Add(LoadFixed<uint64_t>(value.data()), LoadBigEndian64(&key[1]));
    }
  }
  return cursor->status();
}

absl::Status ReadErased(const kv::Snapshot& snapshot, const kv::Space& meta, Schema& table) {
  const kv::KeyRange range = TableRange(MetaKey::kErased, table.name);
  std::vector<RowId> ids;
  const std::unique_ptr<kv::Cursor> cursor = snapshot.Scan(meta, range);
  for (; cursor->valid(); cursor->Next()) {
    const std::string_view id = cursor->key().substr(range.first.size());
    if (id.size() != sizeof(RowId)) return DataLoss("the list of erased rows is malformed");
    ids.push_back(static_cast<RowId>(LoadBigEndian64(id.data())));
  }
  std::ranges::sort(ids);
  table.erased = std::make_shared<std::vector<RowId>>(std::move(ids));
  return cursor->status();
}

}  // namespace

Store::Store(Path folder, DatabaseOptions options)
    : folder_(std::move(folder)), options_(std::move(options)), cache_(budget().rows) {}

Store::~Store() = default;

absl::StatusOr<std::shared_ptr<Store>> Store::Open(const Path& folder,
                                                   const DatabaseOptions& options,
                                                   rocksdb::Env* env) {
  if (folder.empty()) return InvalidArgument("the database's folder has no name");
  RETURN_IF_ERROR(PrepareFolder(folder, options.create_if_missing));
  std::error_code error;  // The host may change its working folder while the database is open.
  auto store = std::make_shared<Store>(std::filesystem::absolute(folder, error), options);
  if (error) return ErrnoError("resolve", folder);
  ASSIGN_OR_RETURN(store->owner_, TakeOwnership(folder));

  const bool is_new = !Exists(folder / kFormatFile);
  if (!is_new) RETURN_IF_ERROR(CheckedFile::Open(folder / kFormatFile, kDatabaseFormat).status());
  RETURN_IF_ERROR(RemoveAll(folder / kScratchFolder));
  ASSIGN_OR_RETURN(std::shared_ptr<kv::Engine> engine,
                   kv::OpenRocksEngine(store->folder_ / kEngineFolder,
                                       {.create_if_missing = is_new,
                                        .cache_bytes = store->budget().blocks,
                                        .write_buffer_bytes = store->budget().write_buffers,
                                        .env = env}));
  RETURN_IF_ERROR(Annotate(store->Start(std::move(engine)), folder.string()));
  if (is_new) RETURN_IF_ERROR(WriteCheckedFile(folder / kFormatFile, kDatabaseFormat, ""));
  return store;
}

absl::StatusOr<std::shared_ptr<Store>> Store::InMemory(const DatabaseOptions& options) {
  ASSIGN_OR_RETURN(TempFolder folder, TempFolder::Create());
  auto store = std::make_shared<Store>(folder.path(), options);
  store->temporary_folder_ = std::move(folder);
  RETURN_IF_ERROR(store->Start(kv::NewMemoryEngine()));
  return store;
}

absl::Status Store::Start(std::shared_ptr<kv::Engine> engine) {
  engine_ = std::move(engine);
  ASSIGN_OR_RETURN(meta_, engine_->OpenSpace(kMetaSpace));
  ASSIGN_OR_RETURN(log_, engine_->OpenSpace(kLogSpace));

  ASSIGN_OR_RETURN(std::shared_ptr<const State> state, ReadState(nullptr));
  if (state == nullptr) {  // Even an empty database's position tells it from every other.
    const std::unique_ptr<kv::Batch> batch = engine_->NewBatch();
    batch->Put(*meta_, EpochKey(0), EpochValue(RandomIdentity()));
    RETURN_IF_ERROR(batch->Commit(kv::Sync::kYes));
    ASSIGN_OR_RETURN(state, ReadState(nullptr));
  }
  writer_ = std::make_unique<Writer>(*this, state->position.sequence);
  Publish(std::move(state));
  upkeep_ = std::make_unique<Upkeep>(*this);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const State>> Store::ReadState(const State* previous) {
  std::unique_ptr<const kv::Snapshot> snapshot = engine_->NewSnapshot();
  auto history = std::make_shared<History>();
  std::vector<Schema> schemas;
  RETURN_IF_ERROR(ReadMeta(*snapshot, *meta_, *history, schemas));
  if (history->empty()) return nullptr;

  uint64_t head = 0;
  for (Schema& schema : schemas) {
    TableHome& home = *schema.home;
    ASSIGN_OR_RETURN(home.space, engine_->OpenSpace(TableSpace(home.number)));
    RETURN_IF_ERROR(ReadErased(*snapshot, *meta_, schema));
    ASSIGN_OR_RETURN(const uint64_t last_logged, LastSequence(*snapshot, *log_, home.number));
    home.last_change = std::max(last_logged, schema.log_floor);
    head = std::max(head, home.last_change.load());
  }

  const uint64_t tick = previous == nullptr ? 0 : previous->tick + 1;
  auto catalog = std::make_shared<Catalog>();
  for (Schema& schema : schemas) {
    if (const auto old = previous == nullptr ? nullptr : previous->FindTable(schema.name)) {
      old->home->last_change = schema.home->last_change.load();
      if (old->type.inferred() == schema.type.inferred()) schema.home = old->home;
      old->home->NoteRuns(*schema.home, tick);
    }
    auto shared = std::make_shared<const Schema>(std::move(schema));
    catalog->emplace(shared->name, shared);
  }
  return std::make_shared<State>(
      State{std::move(snapshot), history->At(head), tick, catalog, history, &cache_});
}

absl::Status Store::Recover() {
  if (engine_->stopped()) {
    state_is_stale_ = true;
    RETURN_IF_ERROR(engine_->Restart());
  }
  if (!state_is_stale_) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::shared_ptr<const State> recovered, ReadState(state().get()));
  if (recovered == nullptr) return DataLoss("the list of epochs is missing");
  Publish(std::move(recovered));
  state_is_stale_ = false;
  return absl::OkStatus();
}

absl::StatusOr<TempFolder> Store::NewScratchFolder() const {
  RETURN_IF_ERROR(CreateFolders(folder_ / kScratchFolder));
  return TempFolder::Create(folder_ / kScratchFolder, "");
}

absl::StatusOr<TempFolder> Store::Freeze() const {
  RETURN_IF_ERROR(writer_->CloseGate().status());
  ASSIGN_OR_RETURN(TempFolder frozen, NewScratchFolder());
  RETURN_IF_ERROR(engine_->Checkpoint(frozen.path() / kEngineFolder));
  RETURN_IF_ERROR(WriteCheckedFile(frozen.path() / kFormatFile, kDatabaseFormat, ""));
  return frozen;
}

int64_t Store::Now() const {
  return absl::ToUnixMicros(options_.clock ? options_.clock() : absl::Now());
}

std::shared_ptr<const State> Store::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Store::Publish(std::shared_ptr<const State> state) {
  {
    const std::lock_guard lock(mutex_);
    state_.swap(state);
  }
  published_.notify_all();
}

void Store::AwaitChange(const TableHome& table, uint64_t sequence, Deadline deadline,
                        std::stop_token stop) const {
  std::unique_lock lock(mutex_);
  published_.wait_until(lock, stop, deadline, [&] {
    const uint64_t last_change = table.last_change.load();
    return sequence < last_change && sequence < state_->position.sequence;
  });
}

}  // namespace rowloom::store
