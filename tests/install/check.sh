#!/usr/bin/env bash
# Installs lengthgen as its users do, each time into an empty environment outside the checkout:
# from a built wheel, and from the last commit with `pip install git+file://...`.
# Arguments go to `lengthgen study`, as in `check.sh --steps 20`. Needs a package index.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH
pip_install=(-m pip install --quiet --no-compile --constraint "$root/constraints.txt")

enter_empty_environment() {
    echo "== $1"
    mkdir "$scratch/$1"
    cd "$scratch/$1"
    "${PYTHON:-python3}" -m venv env
}

run_study() {
    env/bin/lengthgen study --out study "$@"
    test -s study/report.html
    test -s study/results.csv
    grep -q '"backend": *"fused"' study/runs/*/result.json
}

enter_empty_environment git
env/bin/python "${pip_install[@]}" "git+file://$root"
run_study "$@"
rm -rf env

enter_empty_environment wheel
env/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist "$root"
env/bin/python "${pip_install[@]}" dist/lengthgen-*.whl
run_study "$@"

echo "== each missing extra, installed by the command that its error names"
for needed in submitit:slurm transformers:huggingface transformer_lens:transformer-lens; do
    import="from lengthgen.core.extras import import_extra as i; i('${needed%:*}', '${needed#*:}')"
    if complaint=$(env/bin/python -c "$import" 2>&1); then
        echo "${needed%:*} is there already" >&2
        exit 1
    fi
    command=$(sed -n 's/^help: install it with `\(.*\)`$/\1/p' <<<"$complaint")
    echo "${command:?$complaint}"
    eval "$command --quiet --no-compile --constraint \"\$root/constraints.txt\""
    env/bin/python -c "$import"
done

echo "== the examples of the README and the docs, from the wheel"
env/bin/python "${pip_install[@]}" pytest hypothesis
env/bin/python -c "import lengthgen, sys; assert lengthgen.__file__.startswith(sys.prefix)"
env/bin/pytest --quiet -p no:cacheprovider "$root/tests/test_docs.py"
