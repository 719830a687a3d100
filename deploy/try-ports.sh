#!/usr/bin/env bash
# Usage: try-ports.sh [clang] [arm64]
# Compiles the checkout's engine in each given way, and checks that it searches as the checkout's
# own build does. For arm64, Debian's Python runs under qemu-user, on an x86-64 Debian machine.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$checkout/.venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

require() {
    command -v "$1" >/dev/null || { echo "$1 is missing: apt install $2" >&2; exit 2; }
}

# Unpacks the packages without installing them, so this needs no root.
unpack_arm64_python() {
    mkdir -p "$work"/apt/{lists,archives}/partial
    local apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64
        "-oDir::Cache=$work/apt" "-oDir::State=$work/apt" -oDir::State::Status=/dev/null
        -oAPT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3 libpython3-dev
    for package in "$work"/apt/archives/*.deb; do
        dpkg --extract "$package" "$work/root"
    done
    # The build's own requirements are all pure Python, so the checkout's copies serve.
    cat >"$work/python" <<END
#!/bin/sh
export PYTHONHOME=$work/root/usr CPATH=$work/root/usr/include
export PYTHONPATH=$("$python" -c 'import site; print(site.getsitepackages()[0])')
exec qemu-aarch64 -L $work/root -0 $work/python $work/root/usr/bin/python3 "\$@"
END
    chmod +x "$work/python"
}

benches() {
    "$1" -c "$(cat "$checkout/lab/same_bench.py")" | cut -d: -f2 | sort -u
}

# The accumulator adds eight numbers at a time, and the hidden layers multiply as many.
check_vector_code() {
    aarch64-linux-gnu-objdump --disassemble engine/native/plain.*.so >listing
    for function in update_accumulators layered_output; do
        count=$(sed -n "/^[0-9a-f]* <.*$function.*>:/,/^$/p" listing | grep -c 'v[0-9]*\.8h') ||
            { echo "$function is not vector code" >&2; exit 1; }
        echo "$function has $count instructions on vectors of 8 halfwords"
    done
}

expected=$(cd "$checkout" && benches "$python")
for way in "$@"; do
    mkdir "$work/$way"
    cd "$work/$way"
    git -C "$checkout" ls-files engine kernel_build | tar -C "$checkout" -c -T - | tar -x
    case $way in
        clang)
            require clang "clang llvm libclang-rt-dev"
            CC=clang "$python" -m kernel_build
            found=$(benches "$python") ;;
        arm64)
            require qemu-aarch64 qemu-user
            require aarch64-linux-gnu-gcc "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
            unpack_arm64_python
            "$work/python" -m kernel_build
            check_vector_code
            found=$(benches "$work/python") ;;
        *) echo "$way is not clang or arm64" >&2; exit 2 ;;
    esac
    [[ $found == "$expected" ]] || { echo "$way searches differently:$found" >&2; exit 1; }
    echo "$way searches alike:$found"
done
