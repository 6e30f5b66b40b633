#!/usr/bin/env bash
# Builds every fuzz target into $OUT, with its seeds and dictionary, as OSS-Fuzz and ClusterFuzzLite expect.
# Obeys $CC, $CXX, $CFLAGS, $CXXFLAGS, $LIB_FUZZING_ENGINE, $SANITIZER, $SRC (which holds perfconv/), $WORK and $OUT.
set -euo pipefail

project=$SRC/perfconv
options=()
if [[ ${SANITIZER:-} = memory ]]; then
  # MSan cannot follow the system's libraries. harness/msan.c makes up for that in those that are required.
  options=(-DPERFCONV_WITH_{LZMA,BZIP2,LIBIBERTY,ISAL}"=OFF")
fi

# The targets run in another image than the one that built them, so their libraries go with them.
# shellcheck disable=SC2016
cmake -S "$project" -B "$WORK/targets" --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_FLAGS="$CFLAGS" -DCMAKE_CXX_FLAGS="${CXXFLAGS:-$CFLAGS}" -DPERFCONV_FUZZ_ENGINE="$LIB_FUZZING_ENGINE" \
  -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$ORIGIN/lib' "${options[@]}"
cmake --build "$WORK/targets" --parallel "$(nproc)" --target fuzz_targets
mkdir -p "$OUT/lib"
ldd "$WORK"/targets/fuzz/bin/* | awk '$1 ~ /^lib(bz2|isal|lzma|pcre2-8|protobuf-c|utf8proc|z|zstd)\./ { print $3 }' |
  sort -u | xargs cp -fLt "$OUT/lib"

# Most seeds are conversions of the corpus, which takes a plain perfconv.
if [[ -z ${PERFCONV:-} ]]; then
  CFLAGS="" cmake -S "$project" -B "$WORK/plain" --log-level=WARNING -DCMAKE_BUILD_TYPE=None
  cmake --build "$WORK/plain" --parallel "$(nproc)" --target perfconv
  export PERFCONV=$WORK/plain/perfconv
fi

for target in "$WORK"/targets/fuzz/bin/*; do
  name=$(basename "$target")
  cp -f "$target" "$OUT/"
  python3 -B "$project/fuzz/seeds.py" "$name" "$OUT/${name}_seed_corpus.zip"
  if [[ -f $project/fuzz/dictionaries/$name.dict ]]; then
    cp "$project/fuzz/dictionaries/$name.dict" "$OUT/"
  fi
  printf '[libfuzzer]\nmax_len = 65536\n' >"$OUT/$name.options"
done
