// Block-max MaxScore, one essential list at a time.
//
// Every match has a matcher of the first group, so those take turns to lead, the one that can score
// most going first. Each block of the lead is a window. A window is skipped if the bounds of all
// the lists in it fall short of the threshold. Otherwise the lead's documents are scored together
// and looked up in the other lists, and drop out as soon as the rest could not save them.
//
// A later lead leaves the earlier ones out, since their documents have been seen. That lowers its
// bounds, and the best documents have raised the threshold by then, so most later leads never run.
// If one meets a document again, it underrates it, which matters only if that document was a hit.
//
// In a union of very many lists, no one lead prunes much, and the lookups would grow with the
// square of their number. Once that shows, the remaining leads add up their points in an array
// instead, and only the documents that come close to the threshold are looked up in the rest.

#include "search/top_k.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "search/count.h"

namespace rowloom::search {
namespace {

using index::Doc;

// Rough times, in units of looking one document up in a list, or of adding up one posting.
constexpr uint64_t kLookupsPerStep = 4;  // To bound or start a step in a window.
constexpr uint64_t kArrayEntriesPerLookup = 8;

constexpr size_t kFewestLeadsToAdd = 4;
constexpr uint32_t kSweepStride = 64;
constexpr uint64_t kNever = UINT64_MAX;

class MaxScore {
 public:
  MaxScore(PartQuery& query, TopHits& top) : query_(query), top_(top) {}

  absl::Status Run() {
    Group& leads = query_.groups.front();
    std::ranges::sort(leads, std::greater(), &Matcher::max_points);
    steps_.reserve(query_.matchers.size());
    for (const Group& group : std::span(query_.groups).subspan(1)) {
      for (Matcher* const matcher : group) {
        steps_.push_back({matcher, matcher == group.back() ? Need::kEndsGroup : Need::kInGroup});
      }
    }
    const size_t required = steps_.size();
    for (Matcher* const matcher : leads) steps_.push_back({matcher});
    for (Matcher* const matcher : query_.optional) steps_.push_back({matcher});
    std::ranges::sort(std::span(steps_).subspan(required), std::greater(),
                      [](const Step& step) { return step.matcher->max_points(); });
    for (const Step& step : steps_) others_max_ += step.matcher->max_points();

    next_review_ = steps_.size() == leads.size() ? ArrayTime() : kNever;
    for (leads_ = leads; !leads_.empty() && others_max_ >= top_.threshold();) {
      ASSIGN_OR_RETURN(const bool finished, Lead(TakeLead()));
      if (!finished) return Sweep(AddUp());
    }
    return absl::OkStatus();
  }

 private:
  enum class Need { kOptional, kInGroup, kEndsGroup };

  // A matcher that the lead's documents are looked up in.
  struct Step {
    Matcher* matcher;
    Need need = Need::kOptional;
    Points bound = 0;  // In the current window.
  };

  Matcher& TakeLead() {
    lead_ = leads_.front();
    leads_ = leads_.subspan(1);
    steps_.erase(std::ranges::find(steps_, lead_, &Step::matcher));
    others_max_ -= lead_->max_points();
    return *lead_;
  }

  void StartPass() {
    for (Matcher& matcher : query_.matchers) matcher.Rewind();
    std::ranges::sort(hits_);
    earlier_hits_ = hits_.size();
  }

  // Returns false if it gave up, because adding up is faster.
  absl::StatusOr<bool> Lead(Matcher& lead) {
    StartPass();
    const index::Postings& postings = lead.lead();
    for (uint32_t block = 0; block < postings.blocks(); ++block) {
      if (lookups_ > next_review_ && AddingUpIsFaster(block * index::kBlockSize)) return false;
      postings_led_ += postings.block_size(block);
      const Points own = lead.MaxPointsOfBlock(block);
      if (own + others_max_ < top_.threshold()) continue;
      const Doc first = block == 0 ? 0 : postings.last_doc(block - 1) + 1;
      Points rest = 0;
      for (Step& step : steps_) {
        rest += step.bound = step.matcher->MaxPointsBetween(first, postings.last_doc(block));
      }
      lookups_ += kLookupsPerStep * steps_.size();
      if (own + rest < top_.threshold()) continue;
      if (own + rest == top_.threshold()) {
        ASSIGN_OR_RETURN(const RowId lowest, query_.segment->IdOf(first));
        if (!top_.Admits({own + rest, lowest})) continue;
      }
      lead.Read(block, query_.allowed, top_.threshold() - rest, candidates_);
      ScoreWindow(rest);
      RETURN_IF_ERROR(Collect());
    }
    return true;
  }

  uint64_t ArrayTime() const { return query_.segment->size() / kArrayEntriesPerLookup; }

  // Expects the postings to come to need as many lookups each as the earlier ones did. `done` are
  // those of the current lead.
  bool AddingUpIsFaster(uint32_t done) {
    next_review_ = lookups_ + ArrayTime();
    if (leads_.size() < kFewestLeadsToAdd) return false;
    uint64_t postings = lead_->lead().size();
    Points rest = others_max_;
    for (const Matcher* const lead : leads_) {
      if (rest < top_.threshold()) break;
      postings += lead->lead().size();
      rest -= lead->max_points();
    }
    return (postings - done) * (static_cast<double>(lookups_) / postings_led_) >
           postings + ArrayTime();
  }

  // Each document's points from the current lead and the next ones: enough of them that a hit needs
  // one, and then some more, which cost less to add than to look up.
  std::vector<Points> AddUp() {
    StartPass();
    std::vector<Points> sums(query_.segment->size() / kSweepStride * kSweepStride + kSweepStride);
    const auto add = [&](Matcher& lead) {
      for (uint32_t block = 0; block < lead.lead().blocks(); ++block) {
        lead.Read(block, query_.allowed, 0, candidates_);
        for (uint32_t i = 0; i < candidates_.size; ++i)
          sums[candidates_.docs[i]] += candidates_.points[i];
      }
    };
    add(*lead_);
    while (!leads_.empty() && others_max_ >= top_.threshold() / 2) add(TakeLead());
    return sums;
  }

  // Finishes the scores of the documents whose sums the steps could raise to the threshold.
  absl::Status Sweep(const std::vector<Points>& sums) {
    for (Step& step : steps_) step.bound = step.matcher->max_points();
    for (Doc first = 0; first < sums.size();) {
      const Points floor = std::max(1, top_.threshold() - others_max_);
      uint32_t size = 0;
      for (; first < sums.size() && size + kSweepStride <= index::kBlockSize;
           first += kSweepStride) {
        const auto some = std::span(sums).subspan(first).first<kSweepStride>();
        int close = 0;
        for (const Points sum : some) close += sum >= floor ? 1 : 0;
        for (uint32_t i = 0; close > 0 && i < kSweepStride; ++i) {
          candidates_.docs[size] = first + i;
          candidates_.points[size] = some[i];
          size += some[i] >= floor ? 1 : 0;
        }
      }
      candidates_.size = size;
      ScoreWindow(others_max_);
      RETURN_IF_ERROR(Collect());
    }
    return absl::OkStatus();
  }

  // `rest` is the sum of the steps' bounds.
  void ScoreWindow(Points rest) {
    Marks marks{};
    for (const Step& step : steps_) {
      if (candidates_.size == 0) return;
      lookups_ += kLookupsPerStep + candidates_.size;
      step.matcher->Find(candidates_, marks);
      rest -= step.bound;
      const Points floor = top_.threshold() - rest;
      const auto can_enter = [&](uint32_t slot) { return candidates_.points[slot] >= floor; };
      if (step.need == Need::kEndsGroup) {
        candidates_.KeepIf(
            [&](uint32_t slot) { return std::bit_and()(marks[slot], can_enter(slot)) != 0; });
        marks = {};
      } else if (step.need == Need::kOptional && floor > 0) {
        candidates_.KeepIf(can_enter);
      }
    }
    KeepIfNone(query_.excluded, candidates_);
  }

  absl::Status Collect() {
    for (uint32_t slot = 0; slot < candidates_.size; ++slot) {
      const Points points = candidates_.points[slot];
      const Doc doc = candidates_.docs[slot];
      if (points < top_.threshold()) continue;
      if (std::ranges::binary_search(std::span(hits_).first(earlier_hits_), doc)) continue;
      ASSIGN_OR_RETURN(const RowId id, query_.segment->IdOf(doc));
      if (!top_.Admits({points, id})) continue;
      top_.Add({points, id});
      if (!leads_.empty()) hits_.push_back(doc);
    }
    return absl::OkStatus();
  }

  PartQuery& query_;
  TopHits& top_;
  Matcher* lead_ = nullptr;
  std::span<Matcher* const> leads_;  // Those to come.
  std::vector<Step> steps_;          // Required groups first, then the others by falling bound.
  Points others_max_ = 0;            // The sum of the steps' max_points.
  Candidates candidates_;
  std::vector<Doc> hits_;    // That entered `top_`.
  size_t earlier_hits_ = 0;  // Those of earlier passes, which come first and in order.

  uint64_t postings_led_ = 0;
  uint64_t lookups_ = 0;           // The time that they took.
  uint64_t next_review_ = kNever;  // Of whether to add up instead, in lookups.
};

// For a query that only excludes or filters. Its matches score 0, so the lowest ids win.
absl::Status CollectUnscored(PartQuery& query, TopHits& top) {
  const bitmap::Bitset matches = AllMatches(query);
  for (Doc doc = 0; doc < matches.size(); ++doc) {
    if (!matches.Test(doc)) continue;
    ASSIGN_OR_RETURN(const RowId id, query.segment->IdOf(doc));
    if (!top.Admits({0, id})) break;
    top.Add({0, id});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CollectTop(PartQuery& query, TopHits& top) {
  return query.groups.empty() ? CollectUnscored(query, top) : MaxScore(query, top).Run();
}

}  // namespace rowloom::search
