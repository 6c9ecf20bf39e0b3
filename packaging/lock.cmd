@echo off
rem Updates requirements.lock from pyproject.toml. With --upgrade, selects the latest allowed versions.
"%~dp0launch.cmd" lock %*
