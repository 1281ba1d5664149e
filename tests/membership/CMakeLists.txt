# Linking nothing else shows that checks need neither the store nor RocksDB.
rowloom_add_test(membership SOURCES membership_test.cc LINK rowloom::membership)
