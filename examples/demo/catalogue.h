#pragma once

#include <iosfwd>
#include <vector>

#include "demo/package.pb.h"

namespace demo {

// Reads what `apt-cache dumpavail` prints, and numbers the packages from 1.
std::vector<Package> ReadCatalogue(std::istream& in);

}  // namespace demo
