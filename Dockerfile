# Any image with Rust 1.95, a C compiler, glibc's static libraries and CA certificates will do.
ARG BUILD_IMAGE=rust:1.95-bookworm

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock README.md ./
COPY src src
# They are only for tests, but cargo reads the manifest of every member of the workspace.
COPY crates crates
# Linked statically, so that the image needs no libraries and has none to patch.
RUN cargo rustc --locked --release --bin lambda-operator -- -C target-feature=+crt-static \
    && cp "${CARGO_TARGET_DIR:-target}/release/lambda-operator" /lambda-operator

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /lambda-operator /
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/lambda-operator"]
CMD ["run"]
