#!/bin/sh
# The container image's entry point. It takes the commands that the images of Redis, Valkey and
# Bitnami take, and gives up root. The server itself reads their variables and mounted files.
set -eu
export BITLOOM_IMAGE_ROOT="${BITLOOM_IMAGE_ROOT-/}"

to_redis='setpriv --reuid redis --regid redis --clear-groups --no-new-privs --'

# take_over gives a directory to the user redis, unless that user can work there already, or it
# holds something that is not a server's, as a mount that is shared with the host does.
take_over() {
	obstacle=$($to_redis find "$1/" -name lost+found -prune -o \( ! -readable -o ! -writable \) -print -quit 2>&1) || true
	[ -n "$obstacle" ] || return 0
	foreign=$(find "$1/" -mindepth 1 -maxdepth 1 ! -name '*.rdb' ! -name '*.aof' ! -name appendonlydir ! -name '*.acl' \
		! -name 'redis*.conf' ! -name 'valkey*.conf' ! -name '*nodes*.conf*' ! -name lost+found -print -quit) || true
	if [ -n "$foreign" ]; then
		echo "Leaving the owner of $1 alone, because it also holds $foreign. Let uid 999 write there, or run as its owner." >&2
	elif ! find "$1/" -name lost+found -prune -o ! -user redis -execdir chown --no-dereference redis:redis {} +; then
		# Not fatal: a configuration file may be mounted read-only in there.
		echo "Not everything in $1 could be given to the user redis." >&2
	fi
}

# take_over_config gives the user redis a configuration file that it cannot read, if the file has a directory to itself.
take_over_config() {
	if [ -f "$1" ] && ! $to_redis test -r "$1" && [ "$(ls -A "$(dirname "$1")")" = "$(basename "$1")" ]; then
		chown --no-dereference redis "$(dirname "$1")" "$1" || true
	fi
}

case ${1:-} in
'' | -* | *.conf) set -- redis-server "$@" ;;
import | export | archive | restore | report | dashboard | demo | verify | help | version) set -- bitloom "$@" ;;
redis-stack-server | /entrypoint.sh | /run.sh | /opt/bitnami/scripts/*/run.sh)
	shift
	set -- redis-server "$@"
	;;
esac

case ${1##*/} in
redis-server | valkey-server | bitloom) ;;
*) exec "$@" ;;
esac

if [ "$(id -u)" = 0 ] && [ -z "${SKIP_DROP_PRIVS:-}" ]; then
	if $to_redis true 2>/dev/null; then
		if [ -z "${SKIP_FIX_PERMS:-}" ]; then
			take_over "$PWD"
			data=$(bitloom --image-dir)
			if [ -n "$data" ]; then
				mkdir -p "$data"
				take_over "$data"
			fi
			take_over_config "${2:-}"
		fi
		# shellcheck disable=SC2086
		set -- $to_redis "$@"
	else
		echo "Running as root, because the container lacks the capabilities to change user." >&2
	fi
fi

[ "$(umask)" != 0022 ] || umask 0077
exec "$@"
