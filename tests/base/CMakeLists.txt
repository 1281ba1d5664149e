rowloom_add_test(base
  SOURCES bytes_test.cc checked_file_test.cc executor_test.cc external_sorter_test.cc
          strings_test.cc versioned_folder_test.cc
  LINK rowloom::base)
