ARG BUILD_IMAGE=docker.io/library/golang:1.26
ARG RUNTIME_IMAGE=docker.io/library/debian:trixie-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ENV CGO_ENABLED=0
RUN go build -trimpath -o /bitloom ./cmd/bitloom && cmd/bitloom/notices.sh ./cmd/bitloom > NOTICES

FROM ${RUNTIME_IMAGE}
# The user comes first: redis-tools would otherwise create it with another id.
RUN groupadd --system --gid 999 redis \
 && useradd --system --uid 999 --gid redis --home-dir /data redis \
 && install -d -o redis -g redis /data \
 && apt-get update \
 && apt-get install -y --no-install-recommends redis-tools \
 && rm -rf /var/lib/apt/lists/* \
 && ln -s bitloom /usr/local/bin/redis-server \
 && ln -s bitloom /usr/local/bin/valkey-server \
 && ln -s /usr/bin/redis-cli /usr/local/bin/valkey-cli
COPY --from=build /bitloom /usr/local/bin/
COPY --from=build /src/LICENSE /src/NOTICES /usr/share/doc/bitloom/
COPY cmd/bitloom/docker-entrypoint.sh /usr/local/bin/

# Other containers connect from private addresses, which protected mode would refuse.
ENV BITLOOM_TRUST_PRIVATE_NETWORKS=yes
# The server reads the variables and mounts of other images, also when the entry point is bypassed.
ENV BITLOOM_IMAGE_ROOT=/
VOLUME /data
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["redis-server"]
