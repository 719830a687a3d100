#!/usr/bin/env bash
# Builds the Dockerfile and plays two sandbox games from the image, without a container engine.
# Needs root, buildah, debootstrap and Debian's stockfish.
# Set BASE to an image's name to skip the debootstrap.
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "$script")/.."
PATH=$PATH:/usr/games
for tool in buildah debootstrap stockfish; do
    command -v $tool >/dev/null || { echo "$tool is missing: apt-get install $tool" >&2; exit 2; }
done

# The script runs again as process 1 of a namespace. However that ends, the kernel then ends every
# process that it started and undoes their mounts, so there is nothing to wait for.
if [ $$ != 1 ] || [ -z "${TRY_IMAGE_WORK:-}" ]; then
    work=$(mktemp -d)
    trap 'rm -rf --one-file-system "$work"' EXIT
    TRY_IMAGE_WORK=$work timeout --verbose --foreground --signal KILL 45m \
        unshare --pid --kill-child --mount-proc "$script" && exit
    tail --lines 15 "$work"/*.log >&2 || true
    exit 1
fi
trap 'exit 1' INT TERM
work=$TRY_IMAGE_WORK
export BUILDAH_ISOLATION=chroot

limit=30m
buildah() {
    timeout --verbose --foreground --signal KILL $limit \
        buildah --storage-driver vfs --root "$work/store" --runroot "$work/run" "$@"
}
inspect() { buildah inspect --type image --format "$1" zeitnot; }
say() { echo "== $*"; }
await() { # A pattern in a file, from the process with this id.
    for _ in $(seq 1200); do
        grep --quiet --no-messages "$1" "$2" && return
        kill -0 "$3" 2>/dev/null || break
        sleep 0.1
    done
    echo "'$1' never came" >&2; return 1
}

if [ -z "${BASE:-}" ]; then
    say "making a stand-in for debian:bookworm-slim"
    debootstrap --variant=minbase bookworm "$work/base" >"$work/debootstrap.log"
    # The build must trust what this machine trusts, which may include a caching proxy.
    cp /etc/ssl/certs/ca-certificates.crt "$work/base/etc/host-certificates.crt"
    printf '[global]\ncert = /etc/host-certificates.crt\n' >"$work/base/etc/pip.conf"
    rm "$work"/base/var/cache/apt/archives/*.deb
    scratch=$(buildah from scratch)
    buildah add --quiet "$scratch" "$work/base" /
    BASE=localhost/stand-in
    buildah commit --quiet --rm "$scratch" $BASE >/dev/null
fi

say "building"
buildah build --format docker --build-arg "BASE=$BASE" --tag zeitnot . >"$work/build.log" 2>&1 ||
    { tail -n 40 "$work/build.log"; exit 1; }
container=$(buildah from zeitnot)
# buildah 1.28 mounts the image's own volume as well as ours, and either may end up on top.
inspect '{{.Docker.Config.Volumes}}' | grep --quiet /data:
buildah config --volume /data- "$container"
limit=10m
read -ra entrypoint <<<"$(inspect '{{range .Docker.Config.Entrypoint}}{{.}} {{end}}')"
read -ra arguments <<<"$(inspect '{{range .Docker.Config.Cmd}}{{.}} {{end}}')"
read -ra health_check <<<"$(inspect '{{range slice .Docker.Config.Healthcheck.Test 1}}{{.}} {{end}}')"

say "checking for a compiler, and for root"
buildah run "$container" -- sh -c '! command -v cc && ! command -v gcc && [ "$(id -u)" != 0 ]'

install --directory --owner 10001 "$work/data"
# With chroot isolation, the container shares this script's loopback and its process ids.
port=$(.venv/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
options=(--env "ZEITNOT_WEB_PORT=$port" --env LICHESS_BOT_TOKEN_FILE=/run/secrets/token
    --volume "$work/token:/run/secrets/token:ro" --volume "$work/data:/data"
    --volume "$work/config.yml:/etc/zeitnot/config.yml:ro")

play() { # The engine's name, and a line for the config.
    rm -f "$work/sandbox.log" "$work/daemon.log"
    timeout --verbose --foreground --signal KILL $limit .venv/bin/zeitnot sandbox >"$work/sandbox.log" &
    sandbox=$!
    await '^token: ' "$work/sandbox.log" $sandbox
    { grep '^url: http://127.0.0.1:' "$work/sandbox.log"; echo "$2"; } >"$work/config.yml"
    sed -n 's/^token: //p' "$work/sandbox.log" >"$work/token"
    chmod a+r "$work/config.yml" "$work/token"
    buildah run "${options[@]}" "$container" -- sh -c 'echo $$ >/data/pid; exec "$@"' - \
        "${entrypoint[@]}" "${arguments[@]}" 2>"$work/daemon.log" &
    running=$!
    await '"event": "starting"' "$work/daemon.log" $running
    daemon=$(cat "$work/data/pid")
    await '"event": "move"' "$work/daemon.log" $running
    buildah run "${options[@]}" "$container" -- "${health_check[@]}"
    buildah run "${options[@]}" "$container" -- zeitnot status | grep "Sparring.*; $1"

    say "stopping it in mid-game, with SIGTERM to the entry point"
    kill -TERM "$daemon"
    wait $running
    wait $sandbox
    grep --extended-regexp '^# Zeitnot - Sparring (1-0|0-1|1/2-1/2)' "$work/sandbox.log"
    grep --quiet '"event": "game over"' "$work/daemon.log"
    if grep '"event": "the engine failed"' "$work/daemon.log"; then exit 1; fi
}

say "playing"
play Zeitnot ""
test -s "$work"/data/zeitnot/127.0.0.1/zeitnot/state.sqlite

say "playing with an engine that is mounted"
options+=(--volume "$(dirname "$(command -v stockfish)"):/engines:ro")
play Stockfish "engine: {external: true, dir: /engines, name: stockfish}"

say "checking that the health check can fail"
if buildah run "${options[@]}" "$container" -- "${health_check[@]}" 2>/dev/null; then exit 1; fi
say "all is well; the image's files take $(du -sm "$(buildah mount "$container")" | cut -f1) MB"
