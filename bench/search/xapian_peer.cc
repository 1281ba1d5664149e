#include "search/xapian_peer.h"

#include <cstdlib>

#include "base/strings.h"
#include "search/bm25.h"
#include "text/tokenizer.h"

namespace rowloom::bench {
namespace {

constexpr size_t kLongestTerm = 240;  // Xapian refuses longer ones.

// Each filter has a boolean term of its own, which is Xapian's fastest way to filter.
std::string FilterTerm(int buckets) { return Concat("XBELOW", buckets); }

Xapian::Database Compacted(const Path& built, const Path& compacted) {
  Xapian::Database(built).compact(compacted, Xapian::Compactor::FULLER);
  return Xapian::Database(compacted);
}

}  // namespace

void XapianPeer::Build(const Workload& workload, const Path& folder) {
  setenv("XAPIAN_FLUSH_THRESHOLD", Concat(workload.texts.size() + 1).c_str(), 1);
  Xapian::WritableDatabase database(
      folder, Xapian::DB_CREATE_OR_OVERWRITE | Xapian::DB_NO_TERMLIST | Xapian::DB_DANGEROUS);
  text::Tokenizer tokenizer(Analyzer::kStandard);
  for (size_t i = 0; i < workload.texts.size(); ++i) {
    Xapian::Document document;
    document.set_data(workload.texts[i]);
    Xapian::termpos position = 0;
    for (const text::Token& token : tokenizer.Split(workload.texts[i])) {
      document.add_posting(std::string(token.text.substr(0, kLongestTerm)), ++position);
    }
    for (const int buckets : {1, 50}) {
      if (Workload::BucketOf(i) < buckets) document.add_boolean_term(FilterTerm(buckets));
    }
    database.add_document(document);
  }
  database.commit();
}

XapianPeer::XapianPeer(const Path& built, const Path& compacted)
    : database_(Compacted(built, compacted)), ranked_(database_), unranked_(database_) {
  ranked_.set_weighting_scheme(Xapian::BM25Weight(search::kK1, 0, 1, search::kB, 0));
  unranked_.set_weighting_scheme(Xapian::BoolWeight());
  unranked_.set_docid_order(Xapian::Enquire::DONT_CARE);
}

Xapian::Query XapianPeer::Parse(QueryKind kind, std::string_view text, int buckets) {
  text::Tokenizer tokenizer(Analyzer::kStandard);
  std::vector<std::string> terms;
  for (const text::Token& token : tokenizer.Split(text)) terms.emplace_back(token.text);
  const Xapian::Query::op operation = kind == QueryKind::kUnion    ? Xapian::Query::OP_OR
                                      : kind == QueryKind::kPhrase ? Xapian::Query::OP_PHRASE
                                                                   : Xapian::Query::OP_AND;
  Xapian::Query query(operation, terms.begin(), terms.end());
  if (buckets == 100) return query;
  return {Xapian::Query::OP_FILTER, query, Xapian::Query(FilterTerm(buckets))};
}

uint64_t XapianPeer::Search(const Xapian::Query& query, size_t top) {
  ranked_.set_query(query);
  return ranked_.get_mset(0, top).size();
}

uint64_t XapianPeer::Count(const Xapian::Query& query) {
  unranked_.set_query(query);
  return unranked_.get_mset(0, 0, database_.get_doccount()).get_matches_estimated();
}

}  // namespace rowloom::bench
