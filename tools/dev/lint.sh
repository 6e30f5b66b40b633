# shellcheck shell=bash disable=SC2154
# Part of ./dev: the linters. All of them run, and any finding fails the command.

# matching PATTERN: those of $files whose path matches.
matching() {
  grep -E "$1" <<<"$files" || true
}

# scripts_of INTERPRETER: those of $files without an extension whose first line names it.
scripts_of() {
  local file
  for file in $(matching '(^|/)[^./]+$'); do
    if head -c 40 "$file" | head -n 1 | grep -aqE "^#!.*$1"; then echo "$file"; fi
  done
}

# check COMMAND...: gives it the files named on standard input, if there are any.
check() {
  xargs -r "$@" || failed=1
}

lint_c() {
  check clang-format --dry-run --Werror < <(matching '\.[ch]$')
  check tools/dev/check_includes.py <<<"$root"
  configure build-lint -DPERFCONV_TESTS=ON -DCMAKE_C_COMPILER=clang
  compile build-lint perfconv_generated
  # Programs that the tests compile for themselves, such as fixtures, are not in the database.
  local built
  built=$(sed -n "s|^ *\"file\": \"$root/\(.*\)\".*|\1|p" build-lint/compile_commands.json)
  check -n 1 -P "$cores" clang-tidy -p build-lint --quiet < <(matching '\.c$' | grep -Fx "$built") \
    2> >(grep -v 'warnings\? generated' >&2)
  lint_other_systems 2> >(grep -v 'warnings\? generated' >&2)
}

# These files are in no build for Linux, so their flags are given here. zig has the headers of Windows.
lint_other_systems() {
  local tidy=(-P "$cores" -I FILE clang-tidy --quiet FILE) flags=(-- -std=c11 -I. -Iinclude)
  check "${tidy[@]}" "${flags[@]}" < <(matching '/wasm[^/]*\.c$|^bindings/js/.*\.c$')
  [[ -n $(matching '/windows[^/]*\.c$') ]] || return 0
  need_conda zig "zig=$zig_version"
  # Win32 has handles that are numbers cast to pointers.
  check "${tidy[@]}" --checks=-performance-no-int-to-ptr "${flags[@]}" --target=x86_64-w64-windows-gnu -nostdlibinc \
    -D_WIN32_WINNT=0x0a00 "-idirafter$(zig_library)/libc/include/any-windows-any" < <(matching '/windows[^/]*\.c$')
}

lint_python() {
  local python file
  python=$(matching '\.pyi?$' && scripts_of python)
  check ruff check --quiet <<<"$python"
  check ruff format --quiet --diff <<<"$python"
  # Tests need no annotations. One file at a time, since scripts in different folders share names.
  for file in $(grep -vE '(^|/)test_[^/]*$' <<<"$python" || true); do
    mypy --no-error-summary "$file" || failed=1
  done
}

lint_javascript() {
  [[ -n $(matching '\.(js|mjs|ts)$') ]] || return 0
  need_node
  "$root/tools/dev/lint-js/run" "$root/build-lint" || failed=1
}

command_lint() {
  need_build_tools
  need_packages libcunit1-dev clang clang-format clang-tidy shellcheck git
  need_program python3 python3
  need_conda ruff ruff
  need_conda mypy mypy
  cd "$root" || exit
  local files failed=0
  files=$(git ls-files --cached --others --exclude-standard -- "$@" | grep -vE '^fuzz/(seeds|regressions)/')
  check shellcheck -x < <(matching '\.(sh|bash)$' && scripts_of sh)
  lint_python
  lint_javascript
  lint_c
  [[ $failed = 0 ]] || die "lint failed"
  say "lint passed"
}
