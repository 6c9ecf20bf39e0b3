@echo off
rem Builds the self-contained app for this platform into dist/, and runs its smoke test.
"%~dp0launch.cmd" build %*
