# shellcheck shell=bash disable=SC2154
# Part of ./dev: the library as WebAssembly, and the npm package and the web app that are made of it.

# Last in PATH, since it brings a clang and a Node.js of its own. Its ports would download, and none is used.
need_emscripten() {
  PATH=$PATH:$conda_tools/emcc/bin
  need_conda emcc emscripten=4.0.9
}

# build_js TREE [CMAKE OPTIONS]: leaves package/, web/ and the packed package in TREE.
build_js() {
  local tree=$root/$1
  need_packages cmake ninja-build protobuf-c-compiler
  need_node
  need_emscripten
  need_sources
  cmake -S "$root/bindings/js" -B "$tree" --log-level=WARNING "-DCMAKE_TOOLCHAIN_FILE=$root/bindings/js/toolchain.cmake" \
    "-DPERFCONV_DEPENDENCY_SOURCES=$sources" ${PERFCONV_WERROR:+"-DPERFCONV_WERROR=$PERFCONV_WERROR"} "${@:2}" >/dev/null
  compile "$1" perfconv
  node "$root/bindings/js/assemble.js" "$tree/perfconv.wasm" "$tree/package"
  add_library_licences "$tree/package/licenses"
  cp "$(em-config EMSCRIPTEN_ROOT)/LICENSE" "$tree/package/licenses/emscripten.txt"
  cp "$(em-config EMSCRIPTEN_ROOT)/system/lib/libc/musl/COPYRIGHT" "$tree/package/licenses/musl.txt"
  node "$root/web/build.js" "$tree/package" "$tree/web"
  cp -R "$tree/web" "$tree/package/web"
  rm -f "$tree"/perfconv-*.tgz
  (cd "$tree" && npm pack --silent ./package >/dev/null)
}

command_build_js() {
  build_js build-js -DCMAKE_BUILD_TYPE=Release
  say "made $(echo "$root"/build-js/perfconv-*.tgz) and the web app in $root/build-js/web"
}

# At -O1, and with the one C library that comes with Emscripten ready-made, the build takes half as long.
command_test_js() {
  command_build
  need_packages chromium firefox-esr fonts-liberation
  build_js build-js-debug -DCMAKE_BUILD_TYPE=Debug
  exec "$root/tests/js/run" "$root/build" "$root/build-js-debug" "$@"
}
