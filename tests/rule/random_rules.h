// Seeded random rows, and random rules over them.

#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "rowloom/record.h"

namespace rowloom::test {

// An id, then a field of every kind that rules can test: single and repeated, with a few values and
// with many. Each may be missing.
const RecordType& SampleType();
std::vector<const Field*> FieldsOf(const RecordType& type);

// The wire bytes of a row of that type, without its id. Its values include the extremes of each
// type, NaN, 0 and "".
std::string RandomRow(std::mt19937_64& random);

// A field that rules may name, and what they may compare it with.
struct Vocabulary {
  const Field* field;
  std::vector<std::string> literals;
};

// Those of SampleType(). SQLite has no unsigned, float, enum or bytes column to match the rest.
std::vector<Vocabulary> SampleVocabulary(bool for_sqlite = false);

struct RandomRule {
  std::string text;
  std::string sql;  // The same for SQLite, where a repeated field is a JSON array.
};

RandomRule MakeRule(std::mt19937_64& random, const std::vector<Vocabulary>& words, int depth = 3);

}  // namespace rowloom::test
