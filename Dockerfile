# Any Debian image with Rust 1.95, a C compiler, glibc's static libraries and CA certificates will do.
ARG BUILD_IMAGE=rust:1.95-bookworm

# The compiler runs on the builder's own CPU for either platform, as under emulation it takes hours.
FROM --platform=${BUILDPLATFORM} ${BUILD_IMAGE} AS build
ARG TARGETARCH
WORKDIR /src
COPY scripts/build-static scripts/
COPY Cargo.toml Cargo.lock README.md ./
COPY src src
# They are only for tests, but cargo reads the manifest of every member of the workspace.
COPY crates crates
RUN scripts/build-static "${TARGETARCH}" /lambda-operator

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /lambda-operator /
COPY LICENSE /
USER 65532:65532
ENTRYPOINT ["/lambda-operator"]
CMD ["run"]
