// Rules beside pairwise CRoaring and SQLite, and membership checks beside a hash set for each
// crowd. Everything runs on one thread. Rowloom goes through its public API, so its time for a rule
// includes parsing the text.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <sstream>
#include <stdexcept>

#include "absl/container/flat_hash_set.h"
#include "base/files.h"
#include "crowd/peers.h"
#include "crowd/users.h"
#include "rowloom/crowds.h"
#include "rowloom/import.h"

namespace rowloom::bench {
namespace {

template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

const ViewHandle& UsersView() {
  static const TempFolder folder = Must(TempFolder::Create());
  static const ViewHandle view = [] {
    const Database database = Must(Database::Open(folder.path()));
    std::istringstream csv(UsersAsCsv());
    Must(ImportStream(database, "users", csv));
    return Must(ViewHandle::Open(Must(database.OpenTable("users"))));
  }();
  return view;
}

const Crowds& UsersCrowds() {
  static const Crowds crowds = [] {
    Crowds opened = Must(Crowds::Open(UsersView(), {.background = false}));
    Must(opened.Count("gender = 0 OR level = 0 OR city = 0 OR age = 0 OR spend = 0"));
    return opened;
  }();
  return crowds;
}

using Work = std::function<uint64_t()>;

struct Peer {
  std::string name;
  double target;
  Work work;
};

// Each engine's work returns a number that stands for its answer, and a peer's must equal ours.
void AddCase(const std::string& name, const Work& ours, std::vector<Peer> peers = {}) {
  peers.insert(peers.begin(), {"rowloom", 0, ours});
  for (const Peer& engine : peers) {
    benchmark::RegisterBenchmark((name + "/" + engine.name).c_str(), [=](benchmark::State& state) {
      if (ours() != engine.work()) return state.SkipWithError("the answers differ");
      while (state.KeepRunning()) benchmark::DoNotOptimize(engine.work());
      if (engine.target > 0) state.counters["target"] = engine.target;
    })->Unit(benchmark::kMicrosecond);
  }
}

std::vector<int> Values(int first, int last) {
  std::vector<int> values(last - first + 1);
  std::iota(values.begin(), values.end(), first);
  return values;
}

void AddRule(const std::string& name, const std::string& rule,
             const std::vector<Term>& terms = {}) {
  std::vector<Peer> peers = {{"SQLite", 10, [=] { return CountWithSqlite(rule); }}};
  if (!terms.empty()) {
    peers.push_back({"CRoaring", 2, [=] { return CountWithCRoaring(terms, false); }});
    AddCase("select, " + name, [=] { return Must(UsersCrowds().Select(rule)).size(); },
            {{"CRoaring", 2, [=] { return CountWithCRoaring(terms, true); }}});
  }
  AddCase("count, " + name, [=] { return Must(UsersCrowds().Count(rule)); }, peers);
}

void AddRules() {
  AddRule("4 dense operands", "city IN (0, 1) AND gender = 1 AND level != 0",
          {{&User::city, {0, 1}}, {&User::gender, {1}}, {&User::level, {0}, true}});
  AddRule("3 operands, one rare", "city = 250 AND level = 2 AND gender = 0",
          {{&User::city, {250}}, {&User::level, {2}}, {&User::gender, {0}}});
  AddRule("20 operands",
          "city IN (0, 2, 5, 9, 14, 20, 27, 35) AND age BETWEEN 18 AND 26 AND level IN (1, 3) "
          "AND gender = 1",
          {{&User::age, Values(18, 26)},
           {&User::city, {0, 2, 5, 9, 14, 20, 27, 35}},
           {&User::level, {1, 3}},
           {&User::gender, {1}}});
  AddRule("two ranges", "age BETWEEN 18 AND 35 AND spend BETWEEN 123456 AND 654321");
  AddCase("first rule on two fields", [] {
    const Crowds cold = Must(Crowds::Open(UsersView(), {.background = false}));
    return Must(cold.Count("age < 30 AND city = 1"));
  });
}

// The condition a && (!b || c), asked of users in random order, and of one stranger in ten.
class Checks {
 public:
  static const Checks& Get() {
    static const Checks checks;
    return checks;
  }

  // Each returns a hash of its answers.
  uint64_t Singly() const {
    return Fold(ids_, 0, [&](size_t, RowId id) { return *condition_.Matches(id); });
  }
  uint64_t Batched() const {
    uint64_t hash = 0;
    for (size_t start = 0; start < ids_.size(); start += kBatch) {
      const std::span<const RowId> batch = std::span(ids_).subspan(start, kBatch);
      const std::vector<bool> matches = Must(condition_.Matches(batch));
      hash = Fold(batch, hash, [&](size_t i, RowId) { return matches[i]; });
    }
    return hash;
  }
  uint64_t SinglyInSets() const {
    return Fold(ids_, 0, [&](size_t, RowId id) { return InSets(id); });
  }
  // Knowing the ids that come next, it can prefetch.
  uint64_t BatchedInSets() const {
    return Fold(ids_, 0, [&](size_t i, RowId id) {
      const RowId later = ids_[std::min(i + 8, ids_.size() - 1)];
      for (const auto& set : sets_) set.prefetch(later);
      return InSets(id);
    });
  }

 private:
  static constexpr size_t kBatch = 1000;

  Checks() : condition_(SaveAndCompile()), ids_(1000 * kBatch) {
    for (const User& user : Users()) {
      if (user.gender == 1) sets_[0].insert(user.id);
      if (user.age < 30) sets_[1].insert(user.id);
      if (user.level == 4) sets_[2].insert(user.id);
    }
    std::mt19937_64 random(2);
    for (RowId& id : ids_)
      id = Users()[random() % Users().size()].id + (random() % 10 == 0 ? 1 : 0);
  }

  static Condition SaveAndCompile() {
    Must(UsersCrowds().Save("a", "gender = 1"));
    Must(UsersCrowds().Save("b", "age < 30"));
    Must(UsersCrowds().Save("c", "level = 4"));
    return Must(Must(Membership::Open(UsersCrowds().published_folder()))
                    .Compile("a == 1 && (b == 0 || c == 1)"));
  }

  template <typename Answer>
  static uint64_t Fold(std::span<const RowId> ids, uint64_t hash, Answer answer) {
    for (size_t i = 0; i < ids.size(); ++i) hash = 3 * hash + uint64_t{answer(i, ids[i])};
    return hash;
  }

  bool InSets(RowId id) const {
    return sets_[0].contains(id) && (!sets_[1].contains(id) || sets_[2].contains(id));
  }

  Condition condition_;
  std::array<absl::flat_hash_set<RowId>, 3> sets_;
  std::vector<RowId> ids_;
};

void AddChecks() {
  AddCase("1M checks of 3 crowds, singly", [] { return Checks::Get().Singly(); },
          {{"flat_hash_set", 0, [] { return Checks::Get().SinglyInSets(); }}});
  AddCase("1M checks of 3 crowds, batched", [] { return Checks::Get().Batched(); },
          {{"flat_hash_set", 2, [] { return Checks::Get().BatchedInSets(); }}});
}

[[maybe_unused]] const bool kRegistered = (AddRules(), AddChecks(), true);

}  // namespace
}  // namespace rowloom::bench
