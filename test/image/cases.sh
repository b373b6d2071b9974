#!/usr/bin/env bash
# Runs an image in the ways that compose files run the official Redis one. check.sh calls it, in a
# network namespace of its own, with the image's name and a scratch folder in WORK.
set -euo pipefail

# These are put on this namespace's loopback device, so a client of one also comes from it.
private_address=10.0.0.1 pod_address=100.64.0.1 public_address=203.0.113.1
volume=${WORK:?run check.sh instead}/volume
if [[ -n $(ip -oneline address show scope global) ]]; then
	echo "not in a new network namespace: run check.sh instead" >&2
	exit 1
fi
ip link set lo up
ip address add $private_address dev lo
ip address add $pod_address dev lo
ip address add $public_address dev lo

container=$(buildah from "$1")
image_config() { buildah inspect "$container" | jq --raw-output ".OCIv1.config.$1[]"; }
mapfile -t entrypoint < <(image_config Entrypoint)
mapfile -t default_command < <(image_config Cmd)
# Unlike an engine, buildah lets the image's anonymous volume hide a folder mounted in its place.
buildah config --volume /data- "$container"

# run is "docker run": its arguments are the command, and "options" holds those that precede the image.
# It records the id of the first process, which is the one that an engine signals.
run() {
	(($# > 0)) || set -- "${default_command[@]}"
	# shellcheck disable=SC2016
	buildah run --volume "$volume:/data" "${options[@]}" "$container" -- \
		sh -c 'echo $$ >&2; exec "$@"' sh "${entrypoint[@]}" "$@" </dev/null
}
inside() { buildah run "$container" -- "$@" </dev/null; }
cli() { inside redis-cli "$@" 2>&1; }
setting() { cli "${@:2}" config get "$1" | grep -vx "$1"; }
healthy() { inside sh -c 'redis-cli ping | grep PONG' &>/dev/null; }

start() { start_job run "$@"; }

# start_job starts a command that prints its process id and becomes a server.
start_job() {
	"$@" &>"$WORK/log" &
	job=$!
	for _ in {1..100}; do
		if grep -q 'Ready to accept connections' "$WORK/log"; then
			server=$(grep -m 1 -xE '[0-9]+' "$WORK/log")
			return
		fi
		sleep 0.1
	done
	fail "the server did not start"
}

stop() {
	kill -TERM "$server"
	timeout 10 tail --pid "$job" --sleep-interval 0.1 --follow /dev/null || fail "SIGTERM did not stop the server"
	wait "$job" || fail "the server's exit status was $?"
}

fail() {
	echo "FAIL $current: $1" >&2
	cat "$WORK/log" >&2
	exit 1
}

# expect runs a command, whose output must match the pattern.
expect() {
	local pattern=$1 output
	output=$("${@:2}") || true
	# shellcheck disable=SC2053
	[[ $output == $pattern ]] || fail "${*:2} printed '$output', not '$pattern'"
}

runs_as() { expect "$1:$1" stat --format %u:%g "/proc/$server"; }

case_the_default_command_counts_as_uid_999_in_data() {
	start
	healthy || fail "the health check failed"
	runs_as 999
	expect "*bitloom_version:*process_id:$server"$'\r*' cli info server
	expect /data setting dir
	expect 0 cli setbit monday 7 1
	expect 1 cli bitcount monday
	expect 1 cli bf.add seen ann
	stop
	! healthy || fail "the health check passed without a server"
}

case_the_volume_is_given_to_uid_999_without_following_links() {
	mkdir "$volume/appendonlydir"
	touch "$volume/old.rdb"
	ln -s /etc/passwd "$volume/link.rdb"
	start
	expect "" find "$volume" ! -uid 999
	expect 0 inside stat --format %u /etc/passwd
	stop
}

case_a_shared_mount_is_left_alone() {
	touch "$volume/notes.txt"
	! run &>"$WORK/log" || fail "the exit status was 0"
	expect "*Leaving the owner of /data alone*notes.txt*permission denied*" cat "$WORK/log"
	chmod 777 "$volume"
	start
	runs_as 999
	expect $'0\n0' stat --format %u "$volume" "$volume/notes.txt"
	stop
}

case_the_owner_and_root_can_be_kept() {
	options=(--env SKIP_FIX_PERMS=1)
	! run &>"$WORK/log" || fail "the exit status was 0"
	expect "*permission denied*" cat "$WORK/log"
	for option in --env=SKIP_DROP_PRIVS=1 --cap-drop=ALL; do
		options=("$option")
		start
		runs_as 0
		stop
	done
	expect 0 stat --format %u "$volume"
}

case_a_private_configuration_file_is_made_readable() {
	install -D -m 600 "$WORK/redis.conf" "$WORK/etc/redis.conf"
	options=(--volume "$WORK/etc:/usr/local/etc/redis")
	start /usr/local/etc/redis/redis.conf
	expect 20 setting maxclients
	stop
}

case_a_password_is_not_in_the_process_list() {
	start valkey-server --maxclients 30 --requirepass hunter2
	expect "valkey-server--maxclients30" tr -d '\0' <"/proc/$server/cmdline"
	expect PONG inside valkey-cli --no-auth-warning -a hunter2 ping
	stop
}

case_redis_stacks_file_and_directory_are_used() {
	mkdir "$WORK/stack"
	options=(--volume "$WORK/redis.conf:/redis-stack.conf:ro" --volume "$WORK/stack:/stack" --env REDIS_DATA_DIR=/stack)
	start
	expect 20 setting maxclients
	expect /stack setting dir
	stop
	expect 999 stat --format %u "$WORK/stack/dump.rdb"
}

case_bitnamis_volume_and_password_are_used() {
	start
	expect 0 cli setbit monday 7 1
	stop
	mkdir "$WORK/bitnami"
	mv "$volume"/* "$WORK/bitnami"
	chown -R 1001:0 "$WORK/bitnami"
	options=(--volume "$WORK/bitnami:/bitnami/redis/data" --env REDIS_PASSWORD=x --env REDIS_PORT=tcp://10.0.0.1:6379)
	start /opt/bitnami/scripts/redis/run.sh --maxclients 30
	runs_as 999
	expect "NOAUTH*" cli ping
	expect 1 cli --no-auth-warning -a x getbit monday 7
	stop
}

case_data_outlives_a_stop_and_a_kill() {
	start
	expect 0 cli setbit monday 7 1
	stop
	expect 999 stat --format %u "$volume/dump.rdb"
	start
	expect 1 cli bf.add seen ann
	kill -KILL "$server"
	wait "$job" || true
	start
	expect 1 cli getbit monday 7
	expect 1 cli bf.exists seen ann
	stop
}

case_a_volume_that_redis_wrote_as_root_is_loaded() {
	local appendonly
	for appendonly in no yes; do
		find "$volume" -mindepth 1 -delete
		chown 0:0 "$volume"
		# shellcheck disable=SC2016
		start_job sh -c 'umask 0077; echo $$; exec "$@"' sh redis-server --bind 127.0.0.1 --dir "$volume" --appendonly $appendonly
		expect 1 cli hset streaks ann 3
		stop
		expect "" find "$volume" ! -uid 0
		start
		expect 4 cli hincrby streaks ann 1
		stop
		start
		expect 4 cli hget streaks ann
		stop
	done
}

case_without_a_password_only_loopback_and_private_addresses_are_served() {
	start
	expect PONG cli -h 127.0.0.1 ping
	expect PONG cli -h $private_address ping
	expect PONG cli -h $pod_address ping
	expect "DENIED*" cli -h $public_address ping
	stop
}

case_private_addresses_can_be_refused_too() {
	start --trust-private-networks no
	expect PONG cli ping
	expect "DENIED*" cli -h $private_address ping
	stop
}

case_protected_mode_when_asked_for_is_as_strict_as_in_redis() {
	echo 'protected-mode yes' >"$volume/redis.conf"
	start redis.conf
	expect PONG cli ping
	expect "DENIED*" cli -h $private_address ping
	stop
	start redis.conf --trust-private-networks yes
	expect PONG cli -h $private_address ping
	expect "DENIED*" cli -h $public_address ping
	stop
}

case_protected_mode_can_be_turned_off() {
	start --protected-mode no
	expect PONG cli -h $public_address ping
	stop
}

case_with_a_password_any_address_is_served() {
	start redis-server --requirepass x
	runs_as 999
	expect "NOAUTH*" cli ping
	expect PONG cli -h $public_address --no-auth-warning -a x ping
	expect PONG inside env REDISCLI_AUTH=x redis-cli ping
	stop
}

case_a_command_of_options_goes_to_the_server() {
	start --save "" --maxmemory 100mb
	runs_as 999
	expect save cli config get save
	expect 104857600 setting maxmemory
	expect OK cli set cached row
	stop
	expect "" find "$volume" -type f -size +0
}

case_a_mounted_configuration_file_is_read() {
	local path=/usr/local/etc/redis/redis.conf
	options=(--volume "$WORK/redis.conf:$path:ro")
	start redis-server $path --maxclients 50
	expect allkeys-lru setting maxmemory-policy
	expect 50 setting maxclients -h $private_address
	stop
	start $path
	runs_as 999
	expect allkeys-lru setting maxmemory-policy
	stop
}

case_a_read_only_file_in_the_volume_does_not_stop_the_server() {
	options=(--volume "$WORK/redis.conf:/data/redis.conf:ro")
	start redis.conf
	expect "*Not everything in /data*" cat "$WORK/log"
	expect allkeys-lru setting maxmemory-policy
	stop
}

case_redis_args_are_read() {
	options=(--env "REDIS_ARGS=--requirepass x --maxmemory 100mb --maxclients 30")
	start --maxclients 40
	expect 40 setting maxclients --no-auth-warning -a x
	expect 104857600 setting maxmemory --no-auth-warning -a x
	expect "NOAUTH*" cli ping
	stop
}

case_another_user_is_kept() {
	chown 1234:1234 "$volume"
	options=(--user 1234:1234)
	start
	runs_as 1234
	expect 1234 stat --format %u "$volume"
	stop
}

case_uid_999_needs_no_capabilities() {
	options=(--cap-drop ALL --user 999:999)
	chown 999:999 "$volume"
	start
	healthy || fail "the health check failed"
	stop
}

case_the_server_can_be_started_by_a_shell() {
	# shellcheck disable=SC2016
	start sh -c 'exec redis-server --maxclients "$((6 * 7))"'
	runs_as 0
	expect 42 setting maxclients -h $private_address
	stop
}

case_a_bad_setting_stops_the_container_with_the_reason() {
	! run --no-such-setting yes &>"$WORK/log" || fail "the exit status was 0"
	expect "*no-such-setting*" cat "$WORK/log"
}

case_other_commands_run_as_they_are() {
	expect "redis-cli *" run redis-cli --version 2>"$WORK/log"
	expect 0 stat --format %u "$volume"
}

printf 'maxmemory-policy allkeys-lru\nmaxclients 20\n' >"$WORK/redis.conf"
chmod 644 "$WORK/redis.conf"
passed=0
for current in $(compgen -A function case_); do
	options=()
	rm -rf "$volume"
	mkdir "$volume"
	# Unlike an engine's containers, this one keeps the places where things were mounted.
	inside rm -rf /bitnami /redis-stack.conf
	: >"$WORK/log"
	"$current"
	echo "ok ${current#case_}"
	passed=$((passed + 1))
done
echo "$passed passed, 0 failed"
