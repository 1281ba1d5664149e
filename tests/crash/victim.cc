// crash_victim FOLDER synced|unsynced|exit: runs the ledger until it is killed, and prints each
// commit as two 64-bit numbers: its writer and its count. With `exit`, it makes one commit a
// writer, and leaves the database open as it exits.

#include <unistd.h>

#include <iostream>
#include <optional>
#include <string_view>

#include "crash/ledger.h"

// A global that is filled in later, as a host might have it.
static std::optional<rowloom::Database> global;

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
  global = *database;
  if (std::string_view(argv[2]) == "exit") {
    rowloom::test::RunLedger(*global, [](int, int64_t, const absl::Status&) { return false; });
    return 0;
  }
  rowloom::test::RunLedger(*database, [](int writer, int64_t n, const absl::Status& status) {
    const int64_t numbers[] = {writer, n};
    if (status.ok() && write(STDOUT_FILENO, numbers, sizeof(numbers)) > 0) return true;
    std::cerr << status << "\n";
    _exit(1);
  });
  return 1;
}
