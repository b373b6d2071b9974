#!/bin/sh
# Prints the licences and notices of Go and of every module that is linked into a program,
# for the GOOS and GOARCH of the environment. It fails if one of them has no licence.
#
#	cmd/bitloom/notices.sh ./cmd/bitloom
set -eu
export LC_ALL=C

# show prints the notices of what is named $1, from the directory $2. Further arguments limit the search.
show() (
	name=$1
	cd "$2"
	shift 2
	files=$(find . "$@" -type f ! -name '*.go' | grep -iE '/((un)?licen[cs]e|copying|notice|patents)[^/]*$' | sort)
	if ! echo "$files" | grep -qiE '^\./((un)?licen[cs]e|copying)[^/]*$'; then
		echo "$name has no licence file in $PWD" >&2
		exit 1
	fi
	echo "$files" | while IFS= read -r file; do
		printf '\n======== %s: %s ========\n\n' "$name" "${file#./}"
		cat "$file"
	done
)

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' "$1")

echo 'This program includes the following software, under these terms.'
show "Go $(go env GOVERSION)" "$(go env GOROOT)" -maxdepth 1
echo "$modules" | sed '/^$/d' | sort -u | while read -r path version dir; do
	show "$path $version" "$dir"
done
