#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "index/postings.h"

namespace rowloom::index {

// One term's postings, decoded.
struct PostingList {
  void Clear() {
    docs.clear();
    starts.clear();
    positions.clear();
  }

  std::vector<Doc> docs;  // Ascending.
  // The running sum of the frequencies, from 0, so it has one element more than `docs`.
  std::vector<uint32_t> starts;
  std::vector<uint32_t> positions;  // Divided by `starts`. May be left empty if none will be read.
};

// The lengths of one field in every document of a segment.
struct FieldLengths {
  std::span<const Length> lengths;
  float average = 1;  // Only affects how tight the bounds are.
};

// Appends a list that is not empty, as postings.h draws it. Returns where its positions start.
size_t AppendPostings(const PostingList& list, const FieldLengths& field, std::string& out);

}  // namespace rowloom::index
