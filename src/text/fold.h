// Folding: the spellings of a word that should match each other become the same bytes.

#pragma once

#include <string>
#include <string_view>

namespace rowloom::text {

// Appends UTF-8 text under NFKC case folding, less the accents of Latin, Greek, Cyrillic, Hebrew
// and Arabic letters. Marks that spell a different letter, as in Japanese or Hindi, stay.
void AppendFolded(std::string_view text, std::string& out);

// The same through ICU alone. AppendFolded keeps it for what is neither ASCII nor a common
// ideograph.
void AppendFoldedByIcu(std::string_view text, std::string& out);

}  // namespace rowloom::text
