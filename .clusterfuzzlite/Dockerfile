FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/proofload
WORKDIR $SRC/proofload
COPY .clusterfuzzlite/build.sh $SRC/
