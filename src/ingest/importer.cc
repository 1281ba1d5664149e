#include "ingest/importer.h"

#include <algorithm>
#include <utility>

#include "format/convert.h"
#include "format/doubts.h"
#include "format/inference.h"
#include "format/limits.h"
#include "store/access.h"
#include "store/schema/evolve.h"

namespace rowloom::ingest {
namespace {

using store::kDefaultColumn;

constexpr std::string_view kDefaultId = "id";

// One thread reads and adds, and cannot keep more than these busy.
constexpr int kMaxWorkers = 4;

// Held records take at most this part of the database's memory budget.
constexpr size_t kHeldShare = 8;

int WorkerCount() { return std::min(ThreadCount(0), kMaxWorkers); }

// Empty for whole rows, which a declared table takes unless it has the default column.
std::string ColumnToLoad(const Database& database, std::string_view table,
                         const ImportOptions& options) {
  if (!options.column.empty()) return options.column;
  const auto schema = store::Access::StoreOf(database)->state()->FindTable(table);
  const bool whole_rows =
      schema != nullptr && !schema->type.inferred() && !schema->FindColumn(kDefaultColumn).ok();
  return whole_rows ? "" : std::string(kDefaultColumn);
}

absl::StatusOr<format::Destination> DestinationOf(const std::optional<store::LoadSchema>& existing,
                                                  const std::string& column,
                                                  const ImportOptions& options) {
  std::optional<std::string> id_key;
  if (!options.row_numbers) {
    const Field* id_field = existing ? existing->type.FieldByNumber(existing->id_field) : nullptr;
    id_key = options.id_field;
    if (id_key->empty()) id_key = id_field != nullptr ? id_field->name : kDefaultId;
  }
  if (!existing) {
    ASSIGN_OR_RETURN(RecordType type, format::NewInferredType(id_key.value_or("")));
    return format::Destination{
        .type = std::move(type), .id_field = id_key ? 1 : 0, .id_key = id_key, .column = column};
  }

  format::Destination destination{
      .type = existing->type, .id_field = existing->id_field, .id_key = id_key, .column = column};
  // The default view skips a column that repeats a field of another, so values that went to such
  // a one would vanish. Only a new column that the caller named may repeat fields.
  if (!existing->column_fields.empty() || options.column.empty()) {
    for (const Field& field : existing->type.fields()) {
      if (std::ranges::count(existing->column_fields, field.number) == 0) {
        destination.foreign_fields.push_back(field.number);
      }
    }
  }
  return destination;
}

// A field of a new column that an older one has too, or null. Every field of an inferred type came
// with a column.
const Field* RepeatedField(const std::optional<store::LoadSchema>& existing,
                           const std::set<int>& column_fields) {
  if (!existing || !existing->type.inferred() || !existing->column_fields.empty()) return nullptr;
  for (const Field& field : existing->type.fields()) {
    if (column_fields.contains(field.number)) return &field;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Importer>> Importer::Begin(const Database& database,
                                                          std::string_view table,
                                                          const ImportOptions& options,
                                                          const Budget& budget) {
  if (options.row_numbers && !options.id_field.empty()) {
    return InvalidArgument("ids come from a field or from row numbers, not from both");
  }
  if (!options.reject_file.empty() && Exists(options.reject_file)) {
    return AlreadyExists("the reject file ", options.reject_file.string(),
                         " exists; remove it, or name another");
  }
  const std::string column = ColumnToLoad(database, table, options);
  ASSIGN_OR_RETURN(store::BulkLoad load,
                   store::BulkLoad::Begin(database, table, column, options.load));
  ASSIGN_OR_RETURN(format::Destination destination,
                   DestinationOf(load.existing(), column, options));
  Budget fitted = budget;
  fitted.held_bytes = std::min(
      budget.held_bytes, store::Access::StoreOf(database)->options().memory_bytes / kHeldShare);
  return std::unique_ptr<Importer>(
      new Importer(std::move(load), std::move(destination), options, fitted));
}

Importer::Importer(store::BulkLoad load, format::Destination destination,
                   const ImportOptions& options, const Budget& budget)
    : load_(std::move(load)),
      destination_(std::make_shared<format::Destination>(std::move(destination))),
      reader_options_{.format = options.format,
                      .encoding = options.encoding,
                      .sheet = options.sheet,
                      .csv = options.csv,
                      .bad_records = options.reject_file.empty() ? format::BadRecords::kRefuse
                                                                 : format::BadRecords::kKeep,
                      .chunk_bytes = budget.chunk_bytes},
      text_fields_(options.text_fields),
      progress_(options.load.progress),
      held_(load_.scratch_folder(), budget.held_bytes),
      rejects_(options.reject_file),
      deletes_rejected_(options.load.mode == LoadMode::kReplace && !options.load.force),
      window_(2 * WorkerCount()),
      workers_(WorkerCount(), 2 * window_ + 2) {
  std::vector<std::string>& known = reader_options_.known_names;
  for (const Field& field : destination_->type.fields()) known.push_back(field.name);
  if (destination_->id_key) known.push_back(*destination_->id_key);
  if (const auto& existing = load_.existing()) {
    column_fields_.insert(existing->column_fields.begin(), existing->column_fields.end());
  }
}

absl::Status Importer::Read(std::unique_ptr<format::Source> source) {
  ASSIGN_OR_RETURN(format::Reader reader, format::Reader::Open(std::move(source), reader_options_));
  std::vector<std::string>& known = reader_options_.known_names;
  notes_.insert(notes_.end(), reader.notes().begin(), reader.notes().end());
  for (const std::string& name : reader.header()) {
    if (std::ranges::count(known, name) == 0) known.push_back(name);
  }
  while (true) {
    ASSIGN_OR_RETURN(std::optional<format::Chunk> chunk, reader.Next());
    if (!chunk) return absl::OkStatus();
    parsing_.push_back(
        {reader.name(), workers_.Submit([chunk = *std::move(chunk)] { return chunk.Parse(); })});
    if (parsing_.size() > window_) RETURN_IF_ERROR(TakeParsed());
  }
}

absl::Status Importer::TakeParsed() {
  Parsing oldest = std::move(parsing_.front());
  parsing_.pop_front();
  ASSIGN_OR_RETURN(format::ParsedBatch parsed, oldest.batch.get());
  if (parsed.records == 0) return absl::OkStatus();
  Batch batch{.file = std::move(oldest.file),
              .first_number = static_cast<RowId>(parsed_ + 1),
              .tape = std::move(parsed.tape)};
  parsed_ += parsed.records;

  if (!destination_->type.inferred()) {
    if (parsed.notation == format::Notation::kEitherMark) keys_.Merge(parsed.keys, batch.file);
    return StartEncoding(std::move(batch));
  }
  for (format::KeyId id = 1; id < parsed.keys.size(); ++id) {
    const format::Key& key = parsed.keys[id];
    if (key.parent == format::kRecordKey && std::ranges::count(text_fields_, key.name) > 0) {
      parsed.keys.Note(id,
                       format::trait::kText | format::trait::kProse | format::trait::kOtherText);
    }
  }
  const bool has_news = keys_.Merge(parsed.keys, batch.file);
  if (keys_.size() > format::kMaxFields + 1) {
    const format::Key& key = keys_[format::kMaxFields + 1];
    return format::BadInput({batch.file, key.first_line}, "field ", Quoted(key.name),
                            ": the input has over ", format::kMaxFields,
                            " fields, which is the limit; if its keys are data, declare a map");
  }
  bool must_hold = !held_.empty();
  if (!must_hold && has_news) {
    ASSIGN_OR_RETURN(const std::optional<RecordType> extended,
                     format::ExtendType(destination_->type, keys_, destination_->id_key));
    must_hold = extended.has_value();
  }
  return must_hold ? Hold(std::move(batch)) : StartEncoding(std::move(batch));
}

absl::Status Importer::Hold(Batch batch) {
  // A trial with the type so far reports a wrong id field now, not after hours of input.
  constexpr size_t kBatchesBeforeTrial = 16;
  if (held_.size() == kBatchesBeforeTrial) {
    ASSIGN_OR_RETURN(const format::Destination so_far, Extended());
    RETURN_IF_ERROR(held_.front().Encode(so_far).status());
  }
  if (progress_) progress_({.stage = "reading", .rows = parsed_});
  return held_.Push(std::move(batch));
}

absl::StatusOr<format::Destination> Importer::Extended() const {
  format::Destination destination = *destination_;
  ASSIGN_OR_RETURN(const std::optional<RecordType> extended,
                   format::ExtendType(destination.type, keys_, destination.id_key));
  if (extended) destination.type = *extended;
  return destination;
}

absl::Status Importer::StartEncoding(Batch batch) {
  encoding_.push_back(workers_.Submit([batch = std::move(batch), destination = destination_] {
    return batch.Encode(*destination);
  }));
  return encoding_.size() > window_ ? TakeEncoded() : absl::OkStatus();
}

absl::Status Importer::TakeEncoded() {
  auto oldest = std::move(encoding_.front());
  encoding_.pop_front();
  ASSIGN_OR_RETURN(const format::EncodedBatch batch, oldest.get());
  for (size_t i = 0; i < batch.size(); ++i) {
    const format::EncodedRecord record = batch[i];
    RETURN_IF_ERROR(load_.Add(record.id, record.payload, record.cleared));
  }
  RETURN_IF_ERROR(rejects_.Append(batch.rejected));
  column_fields_.insert(batch.fields.begin(), batch.fields.end());
  added_ += batch.size();
  if (progress_) progress_({.stage = adding_stage_, .rows = added_});
  return absl::OkStatus();
}

absl::Status Importer::CheckTextFields(const RecordType& type) const {
  for (const std::string& name : text_fields_) {
    const absl::StatusOr<const Field*> field = type.FindField(name);
    if (!field.ok()) return Annotate(field.status(), "--text");
    if ((*field)->kind != FieldKind::kString) {
      return InvalidArgument("--text: field ", Quoted(name), " holds ", format::Describe(**field),
                             ", and a field's type never changes; import into a new table");
    }
  }
  return absl::OkStatus();
}

absl::Status Importer::CheckRejects() const {
  if (rejects_.size() == 0) return absl::OkStatus();
  const std::string see = Concat("; see ", rejects_.path().string());
  if (added_ == 0) return InvalidArgument("every record is bad, so nothing was loaded", see);
  if (deletes_rejected_) {
    return FailedPrecondition("replace would delete the rows of the bad records (", rejects_.size(),
                              ")", see, ", and mend them or pass --force");
  }
  return rejects_.Sync();
}

absl::StatusOr<ImportReport> Importer::Commit() {
  while (!parsing_.empty()) RETURN_IF_ERROR(TakeParsed());
  if (parsed_ == 0 && !load_.existing()) {
    return InvalidArgument("the input has no records to infer the new table's type from");
  }
  const RecordType old_type = destination_->type;
  RETURN_IF_ERROR(format::CheckDecimalMarks(old_type, keys_));
  if (!held_.empty()) {
    ASSIGN_OR_RETURN(format::Destination settled, Extended());
    destination_ = std::make_shared<format::Destination>(std::move(settled));
    adding_stage_ = "encoding";
  }
  const RecordType& type = destination_->type;
  RETURN_IF_ERROR(CheckTextFields(type));
  while (!held_.empty()) RETURN_IF_ERROR(StartEncoding(held_.Pop()));
  while (!encoding_.empty()) RETURN_IF_ERROR(TakeEncoded());
  RETURN_IF_ERROR(CheckRejects());
  const store::LoadSchema schema{.type = type,
                                 .id_field = destination_->id_field,
                                 .column_fields = {column_fields_.begin(), column_fields_.end()}};
  std::vector<std::string> notes = format::NotesOnNewFields(old_type, type, keys_);
  notes.insert(notes.begin(), notes_.begin(), notes_.end());
  if (rejects_.size() > 0) {
    notes.push_back(Concat(rejects_.size(), " of ", parsed_, " records were bad, and are in ",
                           rejects_.path().string()));
  }
  if (const Field* field = RepeatedField(load_.existing(), column_fields_)) {
    notes.push_back(Concat("column ", Quoted(destination_->column), " repeats field ",
                           Quoted(field->name), " of another column, so the default view skips ",
                           "it; read it with --columns"));
  }
  ASSIGN_OR_RETURN(const LoadReport report, std::move(load_).Commit(schema));
  return ImportReport{report, rejects_.size(), std::move(notes)};
}

}  // namespace rowloom::ingest
