#!/usr/bin/env bash
# Usage: try-install.sh [wheel] [sdist] [git]
# Installs the last commit into a new environment in each given way, and runs the demo from an
# empty folder: inside a checkout, its own bot/ and engine/ would hide a file that was left out.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$checkout/.venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$checkout" source
mkdir empty
# With every build compiled, their benches can be compared.
export ZEITNOT_BUILDS=all

for way in "$@"; do
    case $way in
        wheel | sdist)
            "$python" -m build "--$way" --outdir "$way" source >build.log 2>&1 ||
                { cat build.log; exit 1; }
            package=$(echo "$work/$way"/zeitnot-*) ;;
        git) package=git+file://$work/source ;;
        *) echo "$way is not wheel, sdist or git" >&2; exit 2 ;;
    esac
    "$python" -m venv "venv-$way"
    "venv-$way/bin/pip" install --quiet --disable-pip-version-check \
        --constraint source/constraints.txt "$package"
    (cd empty && "../venv-$way/bin/zeitnot" demo) >demo.log
    grep --quiet ' score .* depth ' demo.log
    result=$(grep --extended-regexp '^Zeitnot - Sparring (1-0|0-1|1/2-1/2)' demo.log)
    echo "$way: $result"
    (cd empty && "../venv-$way/bin/python" -P "$checkout/lab/same_bench.py")
done
