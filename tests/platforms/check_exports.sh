#!/usr/bin/env bash
# check_exports.sh LIBRARY...: fails unless each DLL or dylib exports the public functions and nothing else.
set -euo pipefail
PATH=$PATH:$(llvm-config --bindir)

exports() {
  case $1 in
  *.dll) llvm-readobj --coff-exports "$1" | sed -n 's/^ *Name: //p' ;;
  *) llvm-objdump --macho --exports-trie --arch=all "$1" | sed -n 's/^0x[0-9A-F]* *_//p' | grep -v '^_' ;;
  esac | sort -u
}

for library; do
  diff <(sort "$(dirname "$0")/../packaging/exported.txt") <(exports "$library")
  echo "${library##*/} exports only the public functions"
done
