@echo off
rem Opens Leafmark's window or, given arguments, runs its command line. Installs into .venv/ first if needed.
"%~dp0launch.cmd" run %*
