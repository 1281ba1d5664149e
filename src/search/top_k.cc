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

#include "search/top_k.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "search/count.h"

namespace rowloom::search {
namespace {

using index::Doc;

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

    for (Matcher* const lead : leads) {
      if (others_max_ < top_.threshold()) break;
      steps_.erase(std::ranges::find(steps_, lead, &Step::matcher));
      others_max_ -= lead->max_points();
      remember_hits_ = lead != leads.back();
      RETURN_IF_ERROR(Lead(*lead));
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

  absl::Status Lead(Matcher& lead) {
    for (Matcher& matcher : query_.matchers) matcher.Rewind();
    std::ranges::sort(hits_);
    earlier_hits_ = hits_.size();

    const index::Postings& postings = lead.lead();
    for (uint32_t block = 0; block < postings.blocks(); ++block) {
      const Points own = lead.MaxPointsOfBlock(block);
      if (own + others_max_ < top_.threshold()) continue;
      const Doc first = block == 0 ? 0 : postings.last_doc(block - 1) + 1;
      Points rest = 0;
      for (Step& step : steps_) {
        rest += step.bound = step.matcher->MaxPointsBetween(first, postings.last_doc(block));
      }
      if (own + rest < top_.threshold()) continue;
      if (own + rest == top_.threshold()) {
        ASSIGN_OR_RETURN(const RowId lowest, query_.segment->IdOf(first));
        if (!top_.Admits({own + rest, lowest})) continue;
      }
      lead.Read(block, query_.allowed, top_.threshold() - rest, candidates_);
      ScoreWindow(rest);
      RETURN_IF_ERROR(Collect());
    }
    return absl::OkStatus();
  }

  // `rest` is the sum of the steps' bounds.
  void ScoreWindow(Points rest) {
    Marks marks{};
    for (const Step& step : steps_) {
      if (candidates_.size == 0) return;
      step.matcher->Find(candidates_, marks);
      rest -= step.bound;
      const Points floor = top_.threshold() - rest;
      const auto can_enter = [&](uint32_t slot) { return candidates_.points[slot] >= floor; };
      if (step.need == Need::kEndsGroup) {
        candidates_.KeepIf([&](uint32_t slot) { return marks[slot] & can_enter(slot); });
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
      if (remember_hits_) hits_.push_back(doc);
    }
    return absl::OkStatus();
  }

  PartQuery& query_;
  TopHits& top_;
  std::vector<Step> steps_;  // Required groups first, then the others by falling bound.
  Points others_max_ = 0;    // The sum of the steps' max_points.
  Candidates candidates_;
  std::vector<Doc> hits_;    // That entered `top_`.
  size_t earlier_hits_ = 0;  // Those of earlier leads, which come first and in order.
  bool remember_hits_ = false;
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
