#include "rowloom/put.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "format/encoder.h"
#include "format/reader.h"
#include "rowloom/batch.h"
#include "store/access.h"
#include "store/cell/payload.h"

namespace rowloom {
namespace {

// Reads JSON Lines as rows of some of a table's columns.
class JsonRows {
 public:
  using Visit = absl::FunctionRef<absl::Status(const format::EncodedRecord&, const Record&)>;

  explicit JsonRows(const store::RowReader& target)
      : destination_{.type = target.schema().type, .is_import = false} {
    const store::Schema& schema = target.schema();
    destination_.id_field = schema.id_field;
    destination_.column = schema.columns[target.columns()[0]].name;
    // As an export spells the ids of a type that has no field for them.
    destination_.id_key = schema.type.FindField("id").ok() ? "_id" : "id";
    for (const Field& field : schema.type.fields()) {
      const auto holds = [&](int column) { return schema.columns[column].Holds(field.number); };
      if (field.number == schema.id_field) {
        destination_.id_key = field.name;
      } else if (std::ranges::none_of(target.columns(), holds)) {
        destination_.foreign_fields.push_back(field.number);
      }
    }
  }

  absl::Status Read(Input input, Visit visit) {
    input.read = [this, name = input.name,
                  read = std::move(input.read)](std::span<char> buffer) -> absl::StatusOr<size_t> {
      ASSIGN_OR_RETURN(const size_t size, read(buffer));
      RETURN_IF_ERROR(CheckSize(name, read_bytes_ += size));
      return size;
    };
    ASSIGN_OR_RETURN(format::Reader reader,
                     format::Reader::Open(format::InputSource(std::move(input)),
                                          {.format = InputFormat::kJsonLines}));
    Record row(destination_.type);
    while (true) {
      ASSIGN_OR_RETURN(const std::optional<format::Chunk> chunk, reader.Next());
      if (!chunk) return absl::OkStatus();
      ASSIGN_OR_RETURN(const format::ParsedBatch parsed, chunk->Parse());
      if (parsed.records == 0) continue;
      ASSIGN_OR_RETURN(const format::EncodedBatch batch,
                       format::Encode(destination_, parsed.tape, reader.name(), 1));
      // Gzip input outgrows what was read.
      RETURN_IF_ERROR(CheckSize(reader.name(), held_bytes_ += batch.bytes.size()));
      for (size_t i = 0; i < batch.size(); ++i) {
        RETURN_IF_ERROR(store::ParseRow(batch[i].id, batch[i].payload, row.message()));
        RETURN_IF_ERROR(visit(batch[i], row));
      }
    }
  }

  // The fields that a record sets or clears.
  std::vector<std::string> Mask(const format::EncodedRecord& record) const {
    std::vector<int> numbers(record.cleared.begin(), record.cleared.end());
    for (store::PayloadFields set(record.payload); set.valid(); set.Next()) {
      numbers.push_back(set.number());
    }
    std::vector<std::string> names;
    for (const Field& field : destination_.type.fields()) {
      if (std::ranges::count(numbers, field.number) > 0 &&
          std::ranges::count(destination_.foreign_fields, field.number) == 0) {
        names.push_back(field.name);
      }
    }
    return names;
  }

 private:
  static absl::Status CheckSize(std::string_view name, size_t bytes) {
    if (bytes <= PutOptions::kMostBytes) return absl::OkStatus();
    return InvalidArgument(name, ": a put takes up to ", PutOptions::kMostBytes >> 20,
                           " MiB; load more with an import");
  }

  format::Destination destination_;
  size_t read_bytes_ = 0;
  size_t held_bytes_ = 0;
};

bool ComparesCell(const PutOptions& options) { return options.if_version || options.if_equal; }

template <typename Target>
absl::StatusOr<PutReport> PutInto(const Target& target, std::vector<Input> inputs,
                                  const PutOptions& options) {
  JsonRows rows(store::Access::BindingOf(target)->reader);
  std::vector<std::pair<RowId, Record>> expected;
  WriteOptions conditions{.if_absent = options.if_absent,
                          .if_version = options.if_version,
                          .source_version = options.source_version,
                          .silent = options.silent};
  if (options.if_equal) {
    RETURN_IF_ERROR(rows.Read(TextInput("the expected cell", *options.if_equal),
                              [&](const format::EncodedRecord& record, const Record& row) {
                                expected.emplace_back(record.id, row);
                                return absl::OkStatus();
                              }));
    if (expected.size() != 1) return InvalidArgument("the expected cell must be one JSON object");
    conditions = conditions | IfEqual(expected[0].second);
  }

  WriteBatch batch;
  PutReport report;
  const auto add = [&](const format::EncodedRecord& record, const Record& row) -> absl::Status {
    if (++report.rows > PutOptions::kMostRows) {
      return InvalidArgument("a put takes up to ", PutOptions::kMostRows,
                             " rows; load more with an import");
    }
    if (report.rows > 1 && ComparesCell(options)) {
      return InvalidArgument("a condition on a cell's version or value takes one row");
    }
    if (!expected.empty() && expected[0].first != record.id) {
      return InvalidArgument("the expected cell has id ", expected[0].first, ", not ", record.id);
    }
    if (!options.patch) {
      batch.Put(target, record.id, row, conditions);
      return absl::OkStatus();
    }
    const std::vector<std::string> mask = rows.Mask(record);
    if (mask.empty()) return InvalidArgument("the patch of row ", record.id, " names no field");
    batch.Patch(target, record.id, row, mask, conditions);
    return absl::OkStatus();
  };
  for (Input& input : inputs) RETURN_IF_ERROR(rows.Read(std::move(input), add));
  ASSIGN_OR_RETURN(report.position, batch.Commit());
  return report;
}

}  // namespace

absl::StatusOr<PutReport> PutJson(const DynamicTable& table, std::vector<Input> inputs,
                                  const PutOptions& options) {
  std::string name = options.column;
  if (name.empty() && ComparesCell(options)) {
    const std::vector<std::string> columns = table.ColumnNames();
    if (columns.size() > 1) {
      return InvalidArgument("a version or a value belongs to one cell; name its column");
    }
    name = columns[0];
  }
  PutReport report;
  if (name.empty()) {
    ASSIGN_OR_RETURN(report, PutInto(table, std::move(inputs), options));
  } else {
    ASSIGN_OR_RETURN(const Column<Record> column, table.column(name));
    ASSIGN_OR_RETURN(report, PutInto(column, std::move(inputs), options));
  }
  if (report.rows == 0) report.position = table.database().position();
  return report;
}

}  // namespace rowloom
