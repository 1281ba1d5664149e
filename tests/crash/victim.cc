// crash_victim FOLDER synced|unsynced: runs the ledger until it is killed, and prints each commit
// as two 64-bit numbers: its writer and its count.

#include <unistd.h>

#include <iostream>
#include <string_view>

#include "crash/ledger.h"

int main(int argc, char** argv) {
  using rowloom::Durability;
  if (argc != 3) return 2;
  const bool synced = std::string_view(argv[2]) == "synced";
  const auto database = rowloom::Database::Open(
      argv[1], {.durability = synced ? Durability::kSynced : Durability::kMayLoseWritesOnPowerLoss,
                .memory_bytes = rowloom::test::kLedgerMemory});
  if (!database.ok()) {
    std::cerr << database.status() << "\n";
    return 1;
  }
  rowloom::test::RunLedger(*database, [](int writer, int64_t n, const absl::Status& status) {
    const int64_t numbers[] = {writer, n};
    if (status.ok() && write(STDOUT_FILENO, numbers, sizeof(numbers)) > 0) return true;
    std::cerr << status << "\n";
    _exit(1);
  });
  return 1;
}
