#!/usr/bin/env bash
# Builds the Dockerfile with buildah and runs cases.sh on the image. It needs no container engine
# and no image registry, but root, Go, redis-server, and Debian's buildah, debootstrap, iproute2 and jq.
#
# BUILD_IMAGE and RUNTIME_IMAGE, if both are set, name base images to use in place of the stand-ins.
set -euo pipefail
cd "$(dirname "$0")/../.."

for tool in buildah debootstrap go ip jq redis-server unshare; do
	command -v $tool >/dev/null || {
		echo "$tool is not on PATH" >&2
		exit 1
	}
done

WORK=$(mktemp -d)
trap 'rm -rf --one-file-system "$WORK"' EXIT
export WORK BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs CONTAINERS_STORAGE_CONF=$WORK/storage.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "%s/images"\nrunroot = "%s/run"\n' "$WORK" "$WORK" >"$CONTAINERS_STORAGE_CONF"

# A minimal Debian stands in for debian:trixie-slim, and with this host's Go and certificates for golang.
make_stand_ins() {
	local container path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	debootstrap --variant=minbase trixie "$WORK/debian" >/dev/null
	container=$(buildah from scratch)
	buildah add --quiet "$container" "$WORK/debian" /
	buildah config --env "PATH=$path" "$container"
	buildah commit --quiet "$container" "$RUNTIME_IMAGE"

	buildah add --quiet "$container" "$(go env GOROOT)" /usr/local/go
	buildah add --quiet "$container" /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
	buildah config --env "PATH=/usr/local/go/bin:$path" --env "GOPROXY=$(go env GOPROXY)" "$container"
	buildah commit --quiet --rm "$container" "$BUILD_IMAGE"
}

if [[ -z ${BUILD_IMAGE:-} || -z ${RUNTIME_IMAGE:-} ]]; then
	BUILD_IMAGE=localhost/stand-in-golang RUNTIME_IMAGE=localhost/stand-in-debian
	make_stand_ins
fi
buildah build --build-arg "BUILD_IMAGE=$BUILD_IMAGE" --build-arg "RUNTIME_IMAGE=$RUNTIME_IMAGE" --tag localhost/bitloom .

# The cases get a network that leads nowhere, and whatever they start ends with them.
unshare --net --pid --fork --kill-child --mount-proc test/image/cases.sh localhost/bitloom
