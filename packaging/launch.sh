# Sourced by the scripts in this directory: runs bootstrap.py with the first usable Python.
run_bootstrap() {
    installed_python=
    if [ -f "$script_directory/../.venv/leafmark-installed.json" ]; then
        installed_python="$script_directory/../.venv/bin/python"
    fi
    for python in "$installed_python" python3.14 python3 python /usr/bin/python3; do
        if "$python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 8))' 2>/dev/null; then
            exec "$python" -E "$script_directory/bootstrap.py" "$@"
        fi
    done
    if command -v uv >/dev/null; then
        exec uv run --no-project --isolated --python 3.14 python -E "$script_directory/bootstrap.py" "$@"
    fi
    echo "leafmark: install Python 3.14 (https://www.python.org/downloads/) or uv, then run this command again." >&2
    exit 2
}
