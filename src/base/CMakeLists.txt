rowloom_add_library(base FLOOR 0
  HEADERS clock.h position.h progress.h
  SOURCES checked_file.cc executor.cc external_sorter.cc files.cc hash.cc strings.cc
          versioned_folder.cc
  PUBLIC absl::any_invocable absl::status absl::statusor absl::strings absl::time Threads::Threads
  PRIVATE ICU::uc rowloom_dep::xxhash)
