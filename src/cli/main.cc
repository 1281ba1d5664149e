#include "cli/program.h"

int main(int argc, char** argv) {
  rowloom::cli::OwnTerminal terminal;
  rowloom::cli::Context context(terminal);
  return rowloom::cli::RunProgram({argv + 1, argv + argc}, context);
}
