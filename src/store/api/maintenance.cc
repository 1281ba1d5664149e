#include "rowloom/maintenance.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/status.h"
#include "store/access.h"
#include "store/layout.h"
#include "store/upkeep/sweep.h"
#include "store/upkeep/upkeep.h"
#include "store/write/writer.h"

namespace rowloom {
namespace {

using store::Access;
using store::Distinct;
using store::Gate;
using store::Schema;

// A table's store and schema, with no load of the table under way or able to start.
struct TableAlone {
  static absl::StatusOr<TableAlone> Of(const TableHandle& table) {
    const store::Binding& binding = *Access::BindingOf(table);
    ASSIGN_OR_RETURN(auto watch, store::Watch::Start(*binding.store, {.table = table.name()}));
    watch->TakeStart();  // Its snapshot would keep old cells on disk.
    ASSIGN_OR_RETURN(auto schema, binding.CurrentSchema());
    return TableAlone{*binding.store, std::move(schema), std::move(watch)};
  }

  absl::Status Edit(absl::FunctionRef<absl::Status(Schema&, Gate&)> edit) {
    ASSIGN_OR_RETURN(schema, store.writer().EditSchema(*schema, edit));
    return absl::OkStatus();
  }

  store::Store& store;
  std::shared_ptr<const Schema> schema;
  std::unique_ptr<store::Watch> watch;
};

// Whether the view names the column, or filters by one of its fields.
bool Reads(const Schema& schema, const store::ViewSchema& view, const store::ColumnSchema& column) {
  if (std::ranges::count(view.columns, column.name) > 0) return true;
  const auto through_former = [&](const std::string& name) {
    const auto former = schema.former_columns.find(name);
    return former != schema.former_columns.end() &&
           std::ranges::count(former->second, column.name) > 0;
  };
  const int index = static_cast<int>(&column - schema.columns.data());
  const bool has_it = view.columns.empty() ? std::ranges::count(schema.DefaultColumns(), index) > 0
                                           : std::ranges::any_of(view.columns, through_former);
  return has_it && std::ranges::any_of(column.fields, [&](int number) {
           return std::ranges::count(view.filter_fields, schema.type.FieldByNumber(number)->name) >
                  0;
         });
}

enum class Verdict { kErase, kReadmit };

absl::Status SetErased(TableAlone& table, const std::vector<RowId>& ids, Verdict verdict) {
  return table.Edit([&](Schema& schema, Gate& gate) {
    auto erased = std::make_shared<std::vector<RowId>>();
    if (verdict == Verdict::kErase) {
      std::ranges::set_union(*schema.erased, ids, std::back_inserter(*erased));
    } else {
      std::ranges::set_difference(*schema.erased, ids, std::back_inserter(*erased));
    }
    schema.erased = std::move(erased);
    for (const RowId id : ids) {
      std::string key = store::TablePrefix(store::MetaKey::kErased, schema.name);
      AppendBigEndian64(key, store::KeyOrder(id));
      gate.StageMeta(std::move(key), verdict == Verdict::kErase ? std::optional("") : std::nullopt);
    }
    return absl::OkStatus();
  });
}

// Each range costs a rewrite of the files that it meets, so many rows share one.
std::vector<kv::KeyRange> RangesOf(std::span<const RowId> ids) {
  constexpr size_t kMostRanges = 4;
  std::vector<kv::KeyRange> ranges;
  if (ids.size() <= kMostRanges) {
    for (const RowId id : ids) ranges.push_back(store::RowRange(id, id));
  } else {
    const auto [first, last] = std::ranges::minmax(ids, {}, store::KeyOrder);
    ranges.push_back(store::RowRange(first, last));
  }
  return ranges;
}

}  // namespace

absl::StatusOr<MaintenanceReport> Maintain(const Database& database) {
  return Access::StoreOf(database)->upkeep().RunAll();
}

absl::Status DropColumn(const TableHandle& table, std::string_view column) {
  ASSIGN_OR_RETURN(TableAlone alone, TableAlone::Of(table));
  RETURN_IF_ERROR(alone.Edit([&](Schema& schema, Gate& /*gate*/) -> absl::Status {
    const auto found = std::ranges::find(schema.columns, column, &store::ColumnSchema::name);
    if (found == schema.columns.end()) return schema.FindColumn(column).status();
    if (found == schema.columns.begin()) {
      return FailedPrecondition("column ", Quoted(column), " is the first of table ",
                                Quoted(schema.name), ", whose rows exist only while they have it");
    }
    for (const auto& [name, view] : schema.views) {
      if (!Reads(schema, view, *found)) continue;
      return FailedPrecondition("view ", Quoted(name), " reads column ", Quoted(column),
                                "; save the view without it first");
    }
    if (found->live()) *found = {.name = found->name, .life = store::ColumnSchema::Life::kDropping};
    return absl::OkStatus();
  }));
  return FinishDrops(alone.store, *alone.schema, {});
}

absl::StatusOr<uint64_t> PurgeTombstones(const TableHandle& table, absl::Time before) {
  ASSIGN_OR_RETURN(TableAlone alone, TableAlone::Of(table));
  const int64_t horizon = std::min(absl::ToUnixMicros(before), alone.store.Now());
  RETURN_IF_ERROR(alone.Edit([&](Schema& schema, Gate& /*gate*/) {
    schema.purged_before = std::max(schema.purged_before.value_or(horizon), horizon);
    return absl::OkStatus();
  }));
  return RemoveTombstones(alone.store, *alone.schema, horizon);
}

absl::Status EraseRows(const TableHandle& table, std::span<const RowId> ids,
                       absl::Duration timeout) {
  ASSIGN_OR_RETURN(TableAlone alone, TableAlone::Of(table));
  const std::vector<RowId> distinct = Distinct(ids);
  RETURN_IF_ERROR(SetErased(alone, distinct, Verdict::kErase));
  RETURN_IF_ERROR(FinishDrops(alone.store, *alone.schema, {}));
  RETURN_IF_ERROR(table.Delete(distinct).status());
  return alone.store.engine().Scrub(*alone.schema->home->space, RangesOf(distinct),
                                    DeadlineAfter(timeout));
}

absl::Status ReadmitRows(const TableHandle& table, std::span<const RowId> ids) {
  ASSIGN_OR_RETURN(TableAlone alone, TableAlone::Of(table));
  return SetErased(alone, Distinct(ids), Verdict::kReadmit);
}

}  // namespace rowloom
