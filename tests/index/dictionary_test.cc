#include "index/dictionary.h"

#include <map>
#include <random>

#include "support/status.h"

namespace rowloom::index {
namespace {

using test::Must;

TEST(Dictionary, FindsWhatAMapFinds) {
  std::mt19937 random(1);
  // Many terms share their first 8 bytes, so that blocks tie on their keys.
  const auto random_term = [&] {
    std::string term = random() % 2 == 0 ? "" : "internat";
    for (size_t i = 1 + random() % 6; i > 0; --i) term += "ab\xe5z"[random() % 4];
    return term;
  };
  std::map<std::string, TermEntry> model;
  for (int i = 0; i < 3000; ++i) model[random_term()];
  DictionaryWriter writer;
  uint64_t offset = 0;
  for (auto& [term, entry] : model) {
    entry = {.postings = 1, .list = {offset, 1 + random() % 300}, .positions_size = random() % 9};
    offset += entry.list.size + entry.positions_size;
    writer.Add(term, entry);
  }
  CheckedFileWriter out;
  const DictionaryLayout layout = writer.Finish(out);
  const CheckedFile file = Must(out.Finish());
  const Dictionary dictionary(file, layout);

  for (int i = 0; i < 3000; ++i) {
    const std::string term = random_term();
    const std::optional<TermEntry> found = Must(dictionary.Find(term));
    ASSERT_EQ(found.has_value(), model.contains(term)) << term;
    if (found.has_value()) {
      ASSERT_EQ(found->list.offset, model[term].list.offset);
    }
    std::vector<uint64_t> expected;
    for (auto at = model.lower_bound(term); at != model.end() && at->first.starts_with(term);
         ++at) {
      expected.push_back(at->second.list.offset);
    }
    std::vector<uint64_t> actual;
    for (const TermEntry& entry : Must(dictionary.FindPrefix(term))) {
      actual.push_back(entry.list.offset);
    }
    ASSERT_EQ(actual, expected) << term;
  }
}

}  // namespace
}  // namespace rowloom::index
