# shellcheck shell=bash disable=SC2154
# Part of ./dev: runs the tests for Windows under Wine, and builds for macOS, which cannot be run here.

# A start under Wine is slow, so CI runs only those tests of the command that turn on files, streams and paths.
command_tests_of_the_system='batch|folders|jit|outputs|portability|streams|symbol_lists|unwinding'

quickly=(-DCMAKE_BUILD_TYPE=Debug -DPERFCONV_TESTS=ON)

# Wine gets a folder of its own. Without Mono and Gecko it offers no download, and it needs no display.
start_wine() {
  export WINEPREFIX=${WINEPREFIX:-$root/build-windows/wine} WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
  unset DISPLAY
  mkdir -p "$WINEPREFIX"
  # A server that stays, with its services running, makes each start ten times as quick.
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wine wineboot --init &>/dev/null </dev/null
}

# Wine 8 needs a page at a fixed address. At one start in some 6,000, Linux has put the heap there, and Wine fails
# without a word. So it runs without random addresses, except in a container that forbids that.
wine_emulator() {
  if setarch --addr-no-randomize true 2>/dev/null; then
    echo 'setarch;--addr-no-randomize;wine'
  else
    echo wine
  fi
}

# build_for SYSTEM [TARGET]: into build-SYSTEM/, without optimisation.
build_for() {
  case $1 in
  windows) configure_with_zig build-windows x86_64-windows-gnu -DCMAKE_CROSSCOMPILING_EMULATOR="$(wine_emulator)" "${quickly[@]}" ;;
  macos) configure_with_zig build-macos aarch64-macos.11.0 "${quickly[@]}" ;;
  *) die "the systems are windows and macos" ;;
  esac
  compile "build-$1" "${2:-all}"
}

command_build_tests() {
  need_program python3 python3
  need_zig
  local system
  for system; do
    build_for "$system" unit_tests
  done
}

command_test_platforms() {
  need_packages wine wine64 llvm
  need_program python3 python3
  need_zig
  command_build
  build_for windows
  build_for macos perfconv
  build_for macos perfconv_shared
  "$root/tests/platforms/check_exports.sh" "$root/build-windows/perfconv.dll" "$root/build-macos/libperfconv.dylib"
  start_wine
  if [[ $# != 0 ]]; then
    run_tests build-windows "$@"
    return
  fi
  run_tests build-windows --label-exclude sweep --tests-regex "_test$|^example_|^command_($command_tests_of_the_system)$"
  PERFCONV=$root/build/perfconv PYTHONPATH=$root/tests \
    python3 -B "$root/tests/cross/same_output.py" "$root/build-windows/tests/perfconv" 7
}
