FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && apt-get install -y --no-install-recommends \
    protobuf-c-compiler libprotobuf-c-dev libxxhash-dev libzstd-dev zlib1g-dev \
    libdw-dev libelf-dev libiberty-dev liblzma-dev
COPY . $SRC/perfconv
COPY fuzz/build.sh $SRC/
WORKDIR $SRC/perfconv
