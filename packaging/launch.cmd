@echo off
rem Used by the scripts in this directory: runs bootstrap.py with the first usable Python.
setlocal
set "version_check=import sys; sys.exit(sys.version_info < (3, 8))"
set "interpreter="
where uv >nul 2>&1 && set "interpreter=uv run --no-project --isolated --python 3.14 python"
python -I -S -c "%version_check%" >nul 2>&1 && set "interpreter=python"
py -3 -I -S -c "%version_check%" >nul 2>&1 && set "interpreter=py -3"
if not defined interpreter (
    echo leafmark: install Python 3.14 from https://www.python.org/downloads/ or uv, then run this command again. 1>&2
    exit /b 2
)
%interpreter% -E "%~dp0bootstrap.py" %*
exit /b %errorlevel%
