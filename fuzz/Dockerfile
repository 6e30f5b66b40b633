FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && apt-get install -y --no-install-recommends \
    protobuf-c-compiler libpcre2-dev libprotobuf-c-dev libutf8proc-dev libxxhash-dev libzstd-dev zlib1g-dev \
    libbz2-dev libiberty-dev liblzma-dev
COPY . $SRC/perfconv
COPY fuzz/build.sh $SRC/
WORKDIR $SRC/perfconv
