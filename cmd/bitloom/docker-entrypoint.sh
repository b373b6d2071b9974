#!/bin/sh
# The container image's entry point. It takes the commands that the official Redis image takes.
set -eu

case ${1:-} in
'' | -* | *.conf) set -- redis-server "$@" ;;
archive | restore | report | demo | verify) set -- bitloom "$@" ;;
esac

case ${1##*/} in
redis-server | bitloom)
	umask 0077
	if [ "$(id -u)" = 0 ]; then
		# Not fatal: a configuration file may be mounted read-only in there.
		find /data ! -user redis -exec chown --no-dereference redis:redis {} + ||
			echo "Not everything in /data could be given to the user redis." >&2
		set -- setpriv --reuid redis --regid redis --clear-groups --no-new-privs -- "$@"
	fi
	;;
esac

exec "$@"
