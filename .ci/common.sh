# What the test and CI scripts share. They run in the repository's root.

export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/tmp}
export CARGO_TARGET_DIR=$PWD/target
# Scripts mostly build once, which incremental compilation slows.
export CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}
# What a release for Linux runs on.
export OLDEST_GLIBC=2.28

# Installs those of some Debian packages that are missing.
install_packages() {
    if [[ $(dpkg-query -W -f '${db:Status-Abbrev}\n' "$@" 2>/dev/null | grep -c ^ii) -lt $# ]]; then
        local root=()
        [[ $EUID -eq 0 ]] || root=(sudo)
        "${root[@]}" apt-get update
        "${root[@]}" apt-get install -y --no-install-recommends "$@"
    fi
}

# Enters a Python environment with maturin and the given packages.
python_environment() {
    [[ -d target/venv ]] || python3 -m venv target/venv
    source target/venv/*/activate
    pip install --quiet --disable-pip-version-check maturin "$@"
}
